-- :Slotsmith and its subcommands.

local augment = require("slotsmith.augment")
local server = require("slotsmith.server")

local M = {}

---@param command string
---@param on_result fun(result: table)
local function execute(command, on_result)
  local buffer = vim.api.nvim_get_current_buf()
  local params = { command = command, arguments = { vim.uri_from_bufnr(buffer) } }
  server.request(buffer, "workspace/executeCommand", params, on_result)
end

---@type table<string, fun(call: vim.api.keyset.create_user_command.command_args)>
local subcommands = { cancel = server.cancel }

function subcommands.augment(call)
  if call.range > 0 then
    augment.many(call.line1, call.line2)
  elseif call.bang then
    augment.best()
  else
    local client = server.client(0)
    local cursor = vim.lsp.util.make_position_params(0, client and client.offset_encoding or "utf-16")
    augment.pick(vim.api.nvim_get_current_buf(), cursor.position)
  end
end

function subcommands.train()
  execute("slotsmith.train", function(result)
    server.notify(result.message)
  end)
end

function subcommands.stats()
  execute("slotsmith.stats", function(result)
    local buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(result.text, "\n", { trimempty = true }))
    vim.bo[buffer].modifiable = false
    vim.bo[buffer].bufhidden = "wipe"
    vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, nowait = true })
    vim.api.nvim_open_win(buffer, true, { split = "below", style = "minimal" })
  end)
end

---@param start string
---@return string[]
function M.complete(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local subcommand = subcommands[vim.trim(call.args)]
  if not subcommand then
    return server.notify("the subcommands are " .. table.concat(M.complete(""), ", "), vim.log.levels.ERROR)
  end
  subcommand(call)
end

return M
