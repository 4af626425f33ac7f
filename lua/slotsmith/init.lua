local server = require("slotsmith.server")

local M = {}

--- The model and its device, for a status line. Empty unless the current buffer is training data.
---@return string
function M.status()
  local client = vim.b.slotsmith_is_data and server.client(0)
  local status = client and server.statuses[client.id]
  if not status then
    return ""
  end
  return status.state == "ready" and ("%s · %s"):format(status.model, status.device) or status.state
end

return M
