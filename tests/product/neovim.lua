-- Opens a file, waits for a diagnostic, hovers, augments, undoes, redoes and saves. Prints what it saw.

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 10), "no " .. what)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
vim.api.nvim_win_set_cursor(0, { tonumber(arg[2]), 0 })
local seen, original = {}, text_of(0)

wait_for("diagnostic", function()
  return #vim.diagnostic.get(0) > 0
end)
seen.codes = vim.tbl_map(function(diagnostic)
  return diagnostic.code
end, vim.diagnostic.get(0))

vim.lsp.buf.hover()
wait_for("hover", function()
  return vim.b.lsp_floating_preview ~= nil
end)
seen.hover = text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))

vim.cmd.SlotsmithAugment()
wait_for("insertion", function()
  return text_of(0) ~= original
end)
vim.cmd("silent undo")
seen.undone_in_one_step = text_of(0) == original
vim.cmd("silent redo")
vim.cmd("silent write")

io.stdout:write(vim.json.encode(seen))
