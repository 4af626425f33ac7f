-- :checkhealth slotsmith

local server = require("slotsmith.server")

local M = {}

local function check_program()
  local config = vim.lsp.config.slotsmith or {}
  local program = type(config.cmd) == "table" and config.cmd[1] or server.program()
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. " was not found", "Run `uv tool install .` in the plugin's folder")
  end
  vim.health.ok(vim.fn.exepath(program))

  local doctor = vim.system({ program, "doctor" }, { text = true, env = config.cmd_env }):wait()
  local report = vim.trim(doctor.stdout .. doctor.stderr)
  if doctor.code == 0 then
    vim.health.ok("Paraphrases work\n" .. report)
  else
    vim.health.error("Paraphrases do not work\n" .. report)
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = "slotsmith" })
  if #clients == 0 then
    vim.health.info("The server starts when you open a CoNLL, JSON, YAML or text file")
  end
  for _, client in ipairs(clients) do
    local status = server.statuses[client.id] or { state = "idle" }
    local report = status.state == "failed" and vim.health.warn or vim.health.ok
    report(("Running in %s: %s"):format(client.root_dir or "no workspace", status.message or status.state))
  end
end

function M.check()
  vim.health.start("slotsmith")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  if vim.fn.exists(":SlotsmithPick") == 2 then
    vim.health.warn("A copy of the former set-up file is loaded", "Delete plugin/slotsmith.lua in your configuration")
  end
  check_program()
  check_clients()
end

return M
