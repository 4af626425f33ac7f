-- Plays one scenario in Neovim, and fails if something is amiss. Arguments: its name, a file, and a case as JSON.

local case = vim.json.decode(arg[3], { luanil = { object = true } })

local notices = {}
vim.notify = function(message)
  table.insert(notices, message)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function wait_for(what, condition)
  assert(vim.wait(180000, condition, 10), ("no %s in\n%s\n%s"):format(what, text_of(0), vim.inspect(notices)))
end

local function count(text, part)
  return #vim.split(text, part, { plain = true }) - 1
end

local function assert_has(text, part)
  assert(count(text, part) > 0, ("no %s in\n%s"):format(part, text))
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mx", false)
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, "no " .. text)
end

--- Answers the next menu with the item whose title starts so.
local function choose(title)
  vim.ui.select = function(items, options, on_choice)
    local titles = vim.tbl_map(options.format_item, items)
    local index = vim.iter(ipairs(titles)):find(function(_, shown)
      return vim.startswith(shown, title)
    end)
    table.insert(notices, titles)
    on_choice(items[index], index)
  end
end

local function codes()
  return vim.tbl_map(function(diagnostic)
    return diagnostic.code
  end, vim.diagnostic.get(0))
end

local function wait_for_finding()
  wait_for(case.code, function()
    return vim.list_contains(codes(), case.code)
  end)
end

local function wait_for_model()
  wait_for("model", function()
    return require("slotsmith").status():find("built in")
  end)
end

local function hover()
  vim.lsp.buf.hover()
  wait_for("hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local window = vim.b.lsp_floating_preview
  local text = text_of(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return text
end

local function wait_for_list(rows)
  wait_for("list", function()
    return vim.bo.filetype == "slotsmith" and vim.fn.line("$") >= rows
  end)
end

--- Returns the text after `action` has changed it.
local function edited_by(action)
  local buffer = vim.api.nvim_get_current_buf()
  local before = text_of(buffer)
  action()
  wait_for("edit", function()
    return text_of(buffer) ~= before
  end)
  return text_of(buffer)
end

local function assert_one_undo_restores(original)
  vim.cmd("silent undo")
  assert(text_of(0) == original, "one undo left\n" .. text_of(0))
end

local scenarios = {}

function scenarios.augment_at_once()
  local original = text_of(0)
  wait_for_finding()
  vim.fn.cursor(case.line, 1)
  assert_has(hover(), case.template)
  edited_by(function()
    vim.cmd("Slotsmith! augment")
  end)
  assert_one_undo_restores(original)
  vim.cmd("silent redo | silent write")
end

function scenarios.edit()
  local original = text_of(0)
  wait_for_finding()
  if case.hint then
    wait_for("inlay hint", function()
      return count(vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 })), case.hint) > 0
    end)
  end

  go_to("airport")
  assert_has(hover(), "i need a cab at <time> to the <place>")

  local augmented = edited_by(function()
    vim.cmd("Slotsmith augment")
    wait_for_list(5)
    press("<Space>m")
    wait_for_list(6)
    press("<Space><CR>")
  end)
  assert(count(augmented, "airport") == 3 and count(augmented, "place") == count(original, "place") + 2, augmented)
  assert_one_undo_restores(original)

  go_to("harbour")
  wait_for("message under the line", function()
    vim.api.nvim_exec_autocmds("CursorMoved", { buffer = 0 })
    local marks = vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
    return count(marks, case.code) > 0
  end)
  choose(case.fix)
  local mended = edited_by(vim.lsp.buf.code_action)
  assert(mended == original:gsub(vim.pesc(case.mistake), case.mended), mended)
  wait_for("clean file", function()
    return #codes() == 0
  end)

  go_to("place")
  edited_by(function()
    vim.lsp.buf.rename("destination")
  end)
  vim.cmd("silent wall")
end

function scenarios.commands()
  wait_for_model()
  local original = text_of(0)
  local lens
  wait_for("code lens", function()
    lens = vim.fn.has("nvim-0.12") == 1 and vim.tbl_get(vim.lsp.codelens.get({ bufnr = 0 }), 1, "lens")
      or vim.fn.has("nvim-0.12") == 0 and vim.lsp.codelens.get(0)[1]
    return lens
  end)
  vim.fn.cursor(lens.range.start.line + 1, 1)
  local augmented = edited_by(function()
    vim.lsp.codelens.run()
    wait_for_list(2)
    press("<CR>")
  end)
  assert(count(augmented, "\n") == count(original, "\n") + 1, augmented)
  assert_one_undo_restores(original)

  vim.cmd("Slotsmith stats")
  wait_for("statistics", function()
    return vim.bo.buftype == "nofile"
  end)
  assert_has(text_of(0), "book_taxi")
  press("q")

  vim.cmd("checkhealth slotsmith")
  wait_for("health report", function()
    return count(text_of(0), "Running in") > 0
  end)
  assert_has(text_of(0), "Paraphrases work")
end

function scenarios.jobs()
  wait_for_model()
  local original = text_of(0)
  go_to("road bike")
  choose('Augment the 10 utterances of "rent_bike"')
  local augmented = edited_by(function()
    vim.cmd(".Slotsmith augment")
  end)
  assert(count(augmented, "\n") >= count(original, "\n") + 40, augmented)
  assert_one_undo_restores(original)

  local function wait_for_status(part)
    wait_for(part, function()
      return require("slotsmith").status():find(part)
    end)
  end
  vim.cmd("Slotsmith train")
  wait_for_status("training")
  vim.cmd("Slotsmith cancel")
  wait_for_status("built in")
  assert(vim.fn.filereadable(".slotsmith/model/model.json") == 0)
end

function scenarios.train()
  wait_for_model()
  vim.cmd("Slotsmith train")
  wait_for("new model", function()
    return require("slotsmith").status():find("trained") and count(vim.inspect(notices), ".slotsmith/model") > 0
  end)
end

function scenarios.other_file()
  wait_for("answer", function()
    return vim.b.slotsmith_is_data == false
  end)
  assert(not vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }))
  assert(require("slotsmith").status() == "")
end

function scenarios.help()
  vim.cmd.helptags("doc")
  vim.opt.runtimepath:prepend(vim.fn.getcwd())
  local subcommands = vim.fn.getcompletion("Slotsmith ", "cmdline")
  assert(vim.list_contains(subcommands, "train"))
  for _, name in ipairs(subcommands) do
    vim.cmd.help(":Slotsmith-" .. name)
    assert_has(vim.fn.getline("."), "*:Slotsmith-" .. name .. "*")
  end
end

vim.cmd.edit(vim.fn.fnameescape(arg[2]))
scenarios[arg[1]]()
