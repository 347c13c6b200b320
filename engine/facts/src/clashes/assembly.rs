//! Inline assembly that only waits and synchronises.

/// An instruction that bears on the order of accesses to LDS.
#[derive(Clone, Copy, Debug)]
pub(super) enum Statement {
    /// It waits until the wave's accesses to LDS are complete.
    Complete,
    /// The work-group's barrier, or a half of it.
    Barrier { signals: bool, waits: bool },
}

/// What `text`, which is in lower case, does. `None` if it does anything else.
pub(super) fn statements(text: &str) -> Option<Vec<Statement>> {
    let mut statements = Vec::new();
    for line in text.lines() {
        let code = line.split(';').next()?.split("//").next()?;
        let words: Vec<_> = code.split([' ', '\t', ',', '&']).filter(|word| !word.is_empty()).collect();
        statements.push(match words[..] {
            ["s_barrier"] => Statement::Barrier { signals: true, waits: true },
            ["s_barrier_signal", "-1"] => Statement::Barrier { signals: true, waits: false },
            ["s_barrier_wait", "-1" | "0xffff"] => Statement::Barrier { signals: false, waits: true },
            ["s_waitcnt" | "s_wait_dscnt", "0" | "0x0"] => Statement::Complete,
            ["s_waitcnt", ref counters @ ..] if counters.contains(&"lgkmcnt(0)") => Statement::Complete,
            [] | ["s_nop", _] => continue,
            [name, ..] if name.starts_with("s_wait") => continue,
            _ => return None,
        });
    }
    Some(statements)
}
