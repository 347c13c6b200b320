//! The floating-point literals of LLVM 23 and later.

use crate::tokens::{Token, splice, tokens};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

/// The text with its literals as LLVM 22 spells them, if any is not. Every line keeps its number.
pub fn respell(text: &str) -> Option<String> {
    let (mut edits, mut ty, mut done) = (Vec::new(), "", 0);
    for token in tokens(text).filter(|token| !text[token.span().end..].starts_with(':')) {
        if matches!(token.text, "half" | "bfloat" | "float" | "double" | "fp128") {
            // A literal is of the floating-point type that was named last.
            ty = token.text;
        } else if token.start >= done
            && let Some(literal) = literal_at(text, token)
        {
            done = token.start + literal.len();
            edits.extend(respelled(ty, literal).map(|new| (token.start..done, new)));
        }
    }
    (!edits.is_empty()).then(|| splice(text, edits))
}

/// The literal that starts with `token`, which may be several tokens long.
fn literal_at<'t>(text: &'t str, token: Token) -> Option<&'t str> {
    let rest = &text[token.start..];
    let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
    let is_named = unsigned.len() < rest.len()
        && ["inf", "qnan", "nan(", "snan("].iter().any(|word| unsigned.starts_with(word));
    if !(is_named || rest.starts_with("f0x") || unsigned.starts_with(|c: char| c.is_ascii_digit())) {
        return None;
    }
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !".+-".contains(c)).unwrap_or(rest.len());
    let end = if is_named && rest[..end].ends_with("nan") && rest[end..].starts_with('(') {
        rest.find(')')? + 1
    } else {
        end
    };
    Some(&rest[..end]).filter(|literal| is_named || literal.starts_with('f') || literal.contains('.'))
}

fn respelled(ty: &str, literal: &str) -> Option<String> {
    Some(match ty {
        "half" => format!("0xH{:04X}", bits::<Half>(literal)?),
        "bfloat" => format!("0xR{:04X}", bits::<BFloat>(literal)?),
        "float" => format!("0x{:016X}", widened(bits::<Single>(literal)?)),
        "double" => format!("0x{:016X}", bits::<Double>(literal)?),
        "fp128" => format!("0xL{:032X}", bits::<Quad>(literal)?.rotate_left(64)),
        _ => return None,
    })
}

/// `None` if the literal is malformed, or if LLVM 22 reads it as it is.
fn bits<F: Float + FloatConvert<Double>>(literal: &str) -> Option<u128> {
    if let Some(digits) = literal.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == F::BITS / 4);
    }
    let payload = |digits: &str| u128::from_str_radix(digits.strip_suffix(')')?.strip_prefix("0x")?, 16).ok();
    let magnitude = match literal.trim_start_matches(['+', '-']) {
        "inf" => F::INFINITY,
        "qnan" => F::qnan(None),
        name if let Some(digits) = name.strip_prefix("nan(") => F::qnan(Some(payload(digits)?)),
        name if let Some(digits) = name.strip_prefix("snan(") => F::snan(Some(payload(digits)?)),
        number => {
            let value = F::from_str_r(number, Round::NearestTiesToEven).ok()?.value;
            let is_old = number.parse::<f64>().is_ok_and(|old| {
                let wide: Double = value.convert(&mut false).value;
                wide.to_bits() == old.to_bits().into() && F::BITS <= Double::BITS
            });
            Some(value).filter(|value| !is_old && value.is_finite())?
        }
    };
    Some(if literal.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

/// A `float` as the `double` that stands for it. A conversion would make a signalling NaN quiet.
fn widened(single: u128) -> u64 {
    let (value, bits) = (f32::from_bits(single as u32), single as u64);
    if value.is_nan() {
        bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29
    } else {
        f64::from(value).to_bits()
    }
}
