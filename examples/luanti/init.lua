-- A Luanti mod: /top and /rank over what each player has dug and placed, and their deaths.
-- Totals change in memory, and reach the disk on a timer and at shutdown.
-- With the setting leaderboard.url, report.lua also sends them to a server.
local core = core ---@diagnostic disable-line: undefined-global

local MOD = core.get_current_modname()
local PATH = core.get_worldpath() .. "/leaderboard.tsv"
local SAVE_INTERVAL = tonumber(core.settings:get("leaderboard.save_interval") or "") or 10
local PAGE_SIZE = 10

---@type hiscore.Options
local OPTIONS = {
  keep = "sum",
  ties = "competition",
  order = { "dug", "placed", "deaths asc" },
}

-- Only a trusted mod may load C, and only while its init.lua runs. The module writes to any path,
-- so neither it nor a board may be left where another mod could reach it.
local insecure = core.request_insecure_environment()
if not insecure then
  error(MOD .. " loads a C module: add it to secure.trusted_mods in minetest.conf", 0)
end
local library = core.get_modpath(MOD)
  .. (insecure.package.config:sub(1, 1) == "\\" and "\\hiscore.dll" or "/hiscore.so")
local open_library, load_error = insecure.package.loadlib(library, "luaopen_hiscore")
if not open_library then
  error(MOD .. " needs hiscore, built for LuaJIT, in its folder: " .. load_error, 0)
end
local hiscore = open_library() ---@type hiscore

---Stops the server rather than start from totals that would overwrite what the file holds.
---@return hiscore.Board
local function load_totals()
  local board, detail, code = hiscore.load(PATH, OPTIONS)
  if code == "not_found" then
    return hiscore.new(OPTIONS)
  elseif not board then
    error(MOD .. " cannot read its totals: " .. detail, 0)
  elseif detail.ignored[1] then
    error(("%s does not know the column %q of %s"):format(MOD, detail.ignored[1], PATH), 0)
  end
  return board
end

local report = function(_, _) end
local url = core.settings:get("leaderboard.url") or ""
if url ~= "" then
  local http = core.request_http_api() -- which only init.lua may ask for
  report = dofile(core.get_modpath(MOD) .. "/report.lua")(url, http, SAVE_INTERVAL)
end

local totals = load_totals()
local unsaved = false

---A save replaces the whole file, so one that failed is safe to repeat at the next turn.
local function save()
  if not unsaved then
    return
  end
  local saved, message = totals:save(PATH)
  if saved then
    unsaved = false
  else
    core.log("error", MOD .. " could not save: " .. message)
  end
end

local function save_regularly()
  save()
  core.after(SAVE_INTERVAL, save_regularly)
end

core.after(SAVE_INTERVAL, save_regularly)
core.register_on_shutdown(save)

---@param actor any a player, a mob, a machine that poses as a player, or nil
---@param statistic "dug"|"placed"|"deaths"
local function count(actor, statistic)
  if not core.is_player(actor) or actor.is_fake_player then
    return
  end
  local rank, message = totals:submit({ name = actor:get_player_name(), [statistic] = 1 })
  if rank then
    unsaved = true
    report(actor:get_player_name(), statistic)
  else
    core.log("warning", MOD .. " did not count an action: " .. message)
  end
end

core.register_on_dignode(function(_, _, digger)
  count(digger, "dug")
end)
core.register_on_placenode(function(_, _, placer)
  count(placer, "placed")
end)
core.register_on_dieplayer(function(player)
  count(player, "deaths")
end)

---@param row hiscore.Row
---@return string
local function describe(row)
  local line = "%d. %s: dug %d, placed %d, deaths %d"
  return line:format(row.rank, row.name, row.dug, row.placed, row.deaths)
end

core.register_chatcommand("top", {
  params = "[<page>]",
  description = "List the players who have dug the most",
  func = function(_, text)
    local page = text == "" and 1 or tonumber(text:match("^(%d+)%s*$") or "")
    local pages = math.ceil(#totals / PAGE_SIZE)
    if pages == 0 then
      return true, "Nobody is on the leaderboard yet."
    elseif not page or page < 1 or page > pages then
      return false, ("Choose a page from 1 to %d."):format(pages)
    end
    local lines = { ("Top players, page %d of %d"):format(page, pages) }
    for _, row in ipairs((totals:page(page, PAGE_SIZE))) do
      lines[#lines + 1] = describe(row)
    end
    return true, table.concat(lines, "\n")
  end,
})

core.register_chatcommand("rank", {
  params = "[<player>]",
  description = "Show your rank and totals, or another player's",
  func = function(caller, text)
    local name = text == "" and caller or text
    local row = totals:get(name)
    if not row then
      return false, name .. " is not on the leaderboard."
    end
    return true, describe(row)
  end,
})
