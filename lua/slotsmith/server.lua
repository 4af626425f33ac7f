-- Finds the server, sends it requests, and follows its status and progress.

local M = {}

---@class slotsmith.Status
---@field state "idle"|"loading"|"ready"|"training"|"failed"
---@field model? string
---@field device? string
---@field message? string

--- The last status of each client, by its id.
---@type table<integer, slotsmith.Status>
M.statuses = {}

--- `slotsmith` on the PATH, or else in a virtual environment in the plugin's own folder.
---@return string
function M.program()
  local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
  local candidates = { "slotsmith", root .. "/.venv/bin/slotsmith", root .. "/.venv/Scripts/slotsmith.exe" }
  return vim.iter(candidates):find(function(candidate)
    return vim.fn.executable(candidate) == 1
  end) or "slotsmith"
end

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("slotsmith: " .. message, level)
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = "slotsmith", bufnr = buffer })[1]
end

--- Calls `on_result` with the answer, or shows the error.
---@param buffer integer
---@param method string
---@param params table
---@param on_result fun(result: any, client: vim.lsp.Client)
function M.request(buffer, method, params, on_result)
  local client = M.client(buffer)
  if not client then
    return M.notify("the server is not running for this buffer. See :checkhealth slotsmith", vim.log.levels.ERROR)
  end
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request(method, params, function(failure, result)
    if not failure then
      on_result(result, client)
    elseif failure.code ~= vim.lsp.protocol.ErrorCodes.RequestCancelled then
      M.notify(failure.message, vim.log.levels.ERROR)
    end
  end, buffer)
end

--- Cancels whatever is reporting progress.
function M.cancel()
  for _, client in ipairs(vim.lsp.get_clients({ name = "slotsmith" })) do
    for token in pairs(client.progress.pending) do
      client:notify("window/workDoneProgress/cancel", { token = token })
    end
  end
end

--- Neovim keeps progress for status lines, and does not show it.
---@param progress { kind: string, title?: string, message?: string, percentage?: integer }
local function echo(progress)
  local percentage = progress.percentage and (" %d%%"):format(progress.percentage) or ""
  local line = ("slotsmith: %s%s %s"):format(progress.title or "", percentage, progress.message or "")
  -- A longer line would wait for Enter.
  local shown = progress.kind == "end" and "" or vim.fn.strcharpart(line, 0, vim.v.echospace)
  vim.api.nvim_echo({ { shown } }, false, {})
end

---@type table<string, lsp.Handler>
M.handlers = {
  ["slotsmith/status"] = function(_, status, context)
    M.statuses[context.client_id] = status
    vim.cmd.redrawstatus()
  end,
  -- Neovim's own handler would name us twice.
  ["window/showMessage"] = function(_, params)
    local levels = { vim.log.levels.ERROR, vim.log.levels.WARN }
    vim.notify(params.message, levels[params.type])
  end,
  ["$/progress"] = function(failure, params, context)
    vim.lsp.handlers["$/progress"](failure, params, context)
    echo(params.value)
  end,
}

return M
