-- Turns inlay hints, code lenses and findings' messages on in training data. Neovim leaves them off.

local server = require("slotsmith.server")

local M = {}

local group = vim.api.nvim_create_augroup("slotsmith.decorations", {})
local keeps_lenses_fresh = vim.fn.has("nvim-0.12") == 1

--- Unlike vim.lsp.codelens.refresh(), this is not dropped while an earlier request is under way.
---@param buffer integer
local function request_lenses(buffer)
  local client = server.client(buffer)
  if client and vim.b[buffer].slotsmith_is_data then
    local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    ---@diagnostic disable-next-line: deprecated
    client:request("textDocument/codeLens", params, vim.lsp.codelens.on_codelens, buffer)
  end
end

---@param buffer integer
local function show_lenses(buffer)
  if keeps_lenses_fresh then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  request_lenses(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = group,
    buffer = buffer,
    callback = function()
      request_lenses(buffer)
    end,
  })
end

--- Under the cursor's line, unless the user shows messages in some way already.
---@param client integer
local function show_messages(client)
  local usual = vim.diagnostic.config() or {}
  if not usual.virtual_text and not usual.virtual_lines then
    vim.diagnostic.config({ virtual_lines = { current_line = true } }, vim.lsp.diagnostic.get_namespace(client, false))
  end
end

---@type table<string, lsp.Handler>
M.handlers = {
  ["slotsmith/document"] = function(_, document, context)
    local buffer = vim.uri_to_bufnr(document.uri)
    if not vim.api.nvim_buf_is_loaded(buffer) then
      return
    end
    vim.b[buffer].slotsmith_is_data = document.isData
    if document.isData then
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
      show_lenses(buffer)
      show_messages(context.client_id)
    end
  end,
}

if not keeps_lenses_fresh then
  M.handlers["workspace/codeLens/refresh"] = function()
    vim.iter(vim.api.nvim_list_bufs()):each(request_lenses)
    return vim.NIL
  end
end

return M
