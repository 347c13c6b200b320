-- Starts `lds-opt lsp` for rule files. Copy this file to ~/.config/nvim/plugin/.

---@type integer?
local client

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  pattern = { "*.ldsr", "*.rules.yaml", "*.rules.yml" },
  ---@param event { buf: integer, file: string }
  callback = function(event)
    local options = vim.bo[event.buf]
    if vim.endswith(event.file, ".ldsr") then
      options.filetype = "ldsr"
      options.commentstring = "// %s"
    end
    options.omnifunc = "v:lua.vim.lsp.omnifunc"
    local config = { name = "lds-opt", cmd = { "lds-opt", "lsp" } }
    if vim.lsp.start then
      vim.lsp.start(config, { bufnr = event.buf })
    else -- Neovim 0.7
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, client)
    end
  end,
})
