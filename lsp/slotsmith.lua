local server = require("slotsmith.server")

---@type vim.lsp.Config
return {
  cmd = { server.program(), "server" },
  -- The server stays silent on files of these types that are not training data. With toml, it sees its settings saved.
  filetypes = { "conll", "json", "jsonl", "yaml", "text", "tsv", "toml" },
  root_markers = { "slotsmith.toml", ".git" },
  init_options = { status = true },
  capabilities = { workspace = { codeLens = { refreshSupport = true } } },
  handlers = vim.tbl_extend("error", require("slotsmith.decorations").handlers, server.handlers),
  commands = {
    ["slotsmith.augmentAt"] = function(command, context)
      require("slotsmith.augment").pick(context.bufnr, command.arguments[2] --[[@as lsp.Position]])
    end,
  },
}
