-- Drives the language server through Neovim's own client, in an empty folder. `cli/tests/neovim.rs` runs it.

local PATIENCE_MS = 60000

---@param found any
---@param wanted any
local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

---@param count integer
---@return table[]
local function diagnostics(count)
  vim.wait(PATIENCE_MS, function()
    return #vim.diagnostic.get(0) == count
  end)
  expect(#vim.diagnostic.get(0), count)
  return vim.diagnostic.get(0)
end

---Puts the cursor at the end of the first match of `pattern`, and asks the server.
---@param method string
---@param pattern string
---@return any
local function ask(method, pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "ce") > 0, pattern)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, response = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, PATIENCE_MS)))
  return response.result
end

---Opens a file with the misspelling `ld.sise` and an untidy `>4`, mends both, and looks around.
---@param name string
---@param lines string[]
---@param row integer the line of both, from 0
local function session(name, lines, row)
  vim.fn.writefile(lines, name)
  vim.cmd("edit! " .. name)
  local problem = diagnostics(1)[1]
  local column = lines[row + 1]:find("sise") - 1
  expect({ problem.lnum, problem.col, problem.end_col }, { row, column, column + 4 })
  assert(problem.message:find("did you mean `size`", 1, true), problem.message)

  local labels = vim.tbl_map(function(item)
    return item.label
  end, ask("completion", "ld\\.si"))
  assert(vim.tbl_contains(labels, "size") and not vim.tbl_contains(labels, "dynamic"), vim.inspect(labels))
  vim.api.nvim_buf_set_text(0, row, column, row, column + 4, { "size" })
  diagnostics(0)

  assert(ask("hover", "ld\\.si").contents.value:find("inst.size -> int", 1, true))
  vim.lsp.util.apply_text_edits(ask("formatting", "ld"), vim.api.nvim_get_current_buf(), "utf-16")
  assert(vim.fn.search("ld\\.size > 4") > 0, "not formatted")
  local target = ask("definition", "plain")
  local line = vim.fn.readfile(vim.uri_to_fname(target.uri))[target.range.start.line + 1]
  assert(vim.startswith(line, "def plain("), line)
end

local ok, failure = pcall(function()
  local conditions = 'ld.callee != "é😀" and ld.sise>4 and plain(ld)'
  session("règle.ldsr", { "rule r {", "  match ld: load(_) where " .. conditions, "  remove ld", "}" }, 1)
  session("my.rules.yaml", { "rules:", '  - match: "ld: load(p)"', "    where: " .. conditions, "    rewrite: p" }, 2)
end)
io.stdout:write(ok and "passed\n" or tostring(failure) .. "\n")
vim.cmd(ok and "qall!" or "cquit!")
