-- slotsmith for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

vim.filetype.add({
  extension = { conll = "conll", bio = "conll", iob = "conll", iob2 = "conll", bmes = "conll" },
  filename = { ["seq.in"] = "conll", ["seq.out"] = "conll" },
})

vim.lsp.config("slotsmith", {
  cmd = { "slotsmith", "server" },
  -- The server stays silent on files of these types that are not training data. With toml, it sees its settings saved.
  filetypes = { "conll", "json", "jsonl", "yaml", "text", "tsv", "toml" },
  root_markers = { "slotsmith.toml", ".git" },
})
vim.lsp.enable("slotsmith")

local function code_action(kind, apply)
  return function()
    vim.lsp.buf.code_action({
      context = {
        only = { "refactor.augment" },
        diagnostics = {},
        triggerKind = vim.lsp.protocol.CodeActionTriggerKind.Invoked,
      },
      -- An action that is disabled carries the reason why there is no suggestion.
      filter = function(action)
        return action.kind == kind or action.disabled ~= nil
      end,
      apply = apply,
    })
  end
end

vim.api.nvim_create_user_command("SlotsmithAugment", code_action("refactor.augment", true), {
  desc = "Insert the best paraphrases of the utterance under the cursor",
})
vim.api.nvim_create_user_command("SlotsmithPick", code_action("refactor.augment.one", false), {
  desc = "Choose a paraphrase of the utterance under the cursor",
})
