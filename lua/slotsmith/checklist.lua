-- A floating list in which several lines can be ticked. vim.ui.select() takes only one.

local M = {}

local UNTICKED, TICKED = "[ ] ", "[x] "
local HELP = " Space tick · a all · m more · Enter insert · q close "

---@class slotsmith.Checklist
---@field add fun(lines: string[]) Appends lines, and moves the cursor to the first of them.
---@field is_open fun(): boolean

---@param title string
---@param on_more fun()
---@param on_accept fun(rows: integer[]) Gets the ticked rows, or else the one under the cursor.
---@return slotsmith.Checklist
function M.open(title, on_more, on_accept)
  local lines, ticked = {}, {} ---@type string[], table<integer, boolean>
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].filetype = "slotsmith"
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "cursor",
    row = 1,
    col = 0,
    width = 1,
    height = 1,
    style = "minimal",
    border = "rounded",
    title = (" %s "):format(title),
    footer = HELP,
  })
  vim.wo[window].cursorline = true
  vim.wo[window].wrap = false
  vim.fn.matchadd("Number", [[^\[.\] \+\zs\S\+]])
  vim.fn.matchadd("DiagnosticOk", [=[^\[x\]]=])

  local function draw()
    local shown, width = {}, math.max(vim.fn.strdisplaywidth(HELP), vim.fn.strdisplaywidth(title) + 2)
    for row, line in ipairs(lines) do
      shown[row] = (ticked[row] and TICKED or UNTICKED) .. line
      width = math.max(width, vim.fn.strdisplaywidth(shown[row]) + 1)
    end
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, shown)
    vim.bo[buffer].modifiable = false
    vim.api.nvim_win_set_config(window, {
      width = math.min(width, vim.o.columns - 2),
      height = math.max(1, math.min(#lines, vim.o.lines - 6)),
    })
  end

  local function is_open()
    return vim.api.nvim_win_is_valid(window)
  end

  local function close()
    if is_open() then
      vim.api.nvim_win_close(window, true)
    end
  end

  ---@return integer[]
  local function ticked_rows()
    return vim.tbl_filter(function(row)
      return ticked[row] == true
    end, vim.fn.range(1, #lines))
  end

  local function tick()
    local row = vim.fn.line(".")
    ticked[row] = not ticked[row]
    draw()
    vim.api.nvim_win_set_cursor(window, { math.min(row + 1, #lines), 1 })
  end

  local function tick_all()
    local is_any_left = #ticked_rows() < #lines
    for row = 1, #lines do
      ticked[row] = is_any_left
    end
    draw()
  end

  local function accept()
    local rows = #ticked_rows() > 0 and ticked_rows() or { vim.fn.line(".") }
    close()
    on_accept(rows)
  end

  local keys =
    { ["<Space>"] = tick, x = tick, a = tick_all, m = on_more, ["<CR>"] = accept, q = close, ["<Esc>"] = close }
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action, { buffer = buffer, nowait = true })
  end
  vim.api.nvim_create_autocmd("WinLeave", { buffer = buffer, once = true, callback = vim.schedule_wrap(close) })

  return {
    is_open = is_open,
    add = function(added)
      vim.list_extend(lines, added)
      draw()
      vim.api.nvim_win_set_cursor(window, { #lines - #added + 1, 1 })
    end,
  }
end

return M
