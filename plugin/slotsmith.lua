if vim.g.loaded_slotsmith then
  return
end
vim.g.loaded_slotsmith = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("slotsmith needs Neovim 0.11 or later", vim.log.levels.ERROR)
  return
end

vim.filetype.add({
  extension = { conll = "conll", bio = "conll", iob = "conll", iob2 = "conll", bmes = "conll" },
  filename = { ["seq.in"] = "conll", ["seq.out"] = "conll" },
  pattern = { [".*%.seq%.in"] = "conll", [".*%.seq%.out"] = "conll" },
})

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("slotsmith.conll", {}),
  pattern = "conll",
  command = [[setlocal tabstop=16 noexpandtab commentstring=#\ %s]],
})

vim.api.nvim_create_user_command("Slotsmith", function(call)
  require("slotsmith.command").run(call)
end, {
  desc = "Augment, train on or describe this training data",
  nargs = 1,
  bang = true,
  range = true,
  complete = function(start)
    return require("slotsmith.command").complete(start)
  end,
})

vim.lsp.enable("slotsmith")
