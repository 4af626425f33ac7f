-- The ways to ask for new utterances.

local checklist = require("slotsmith.checklist")
local server = require("slotsmith.server")

local M = {}

local FIRST_COUNT, MORE_COUNT = 5, 10

---@param text string
---@return string
local function one_line(text)
  return (text:gsub("%c", " "))
end

--- Lists suggestions for the utterance at a position, and inserts those that are ticked.
---@param buffer integer
---@param position lsp.Position
function M.pick(buffer, position)
  local document = vim.lsp.util.make_text_document_params(buffer)
  local markups, count = {}, 0 ---@type string[], integer
  local list, version ---@type slotsmith.Checklist?, integer?

  ---@param rows integer[]
  local function insert(rows)
    local chosen = vim.tbl_map(function(row)
      return markups[row]
    end, rows)
    local params = { textDocument = { uri = document.uri, version = version }, position = position, markups = chosen }
    local tick = vim.b[buffer].changedtick
    server.request(buffer, "slotsmith/insertion", params, function(edit, client)
      -- Neovim does not check an edit's version while that is 0.
      if vim.b[buffer].changedtick ~= tick then
        return server.notify("the file has changed, so nothing was inserted", vim.log.levels.WARN)
      end
      vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
    end)
  end

  local function load()
    count = count + (count == 0 and FIRST_COUNT or MORE_COUNT)
    local params = { textDocument = document, position = position, count = count }
    server.request(buffer, "slotsmith/suggestions", params, function(answer)
      if not answer then
        return server.notify("put the cursor on an utterance")
      end
      -- Someone who has moved on would type into the list.
      local has_moved_on = vim.api.nvim_get_current_buf() ~= buffer or vim.fn.mode() ~= "n"
      if list and not list.is_open() or not list and has_moved_on then
        return
      end
      local lines = {}
      for _, suggestion in ipairs(answer.suggestions) do
        if not vim.list_contains(markups, suggestion.markup) then
          table.insert(markups, suggestion.markup)
          table.insert(lines, ("%5.2f  %s"):format(suggestion.diversity, one_line(suggestion.text)))
        end
      end
      if #lines == 0 then
        return server.notify(type(answer.declined) == "string" and answer.declined or "there are no more suggestions")
      end
      version = version or answer.version
      list = list or checklist.open(one_line(answer.source), load, insert)
      list.add(lines)
    end)
  end

  load()
end

---@param kind string
---@param options vim.lsp.buf.code_action.Opts
local function code_action(kind, options)
  vim.lsp.buf.code_action(vim.tbl_extend("error", options, {
    context = { only = { kind }, diagnostics = {}, triggerKind = vim.lsp.protocol.CodeActionTriggerKind.Invoked },
    -- An action that is disabled carries the reason why there is no suggestion.
    filter = function(action)
      return action.kind == kind or action.disabled ~= nil
    end,
  }))
end

--- Inserts the best few suggestions for the utterance under the cursor.
function M.best()
  code_action("refactor.augment", { apply = true })
end

--- Offers to augment the utterances on these lines, their intent, or the file.
---@param first integer
---@param last integer
function M.many(first, last)
  local last_column = math.max(#vim.fn.getline(last) - 1, 0)
  code_action("refactor.augment.many", { range = { start = { first, 0 }, ["end"] = { last, last_column } } })
end

return M
