-- A mod that plays the steps in the world's steps.lua, then stops the server. No client connects:
-- stand-ins for players go through the registered callbacks and the server's own chat handler.
-- What players are told goes to the world's transcript.txt.
-- luacheck: globals core
local world = core.get_worldpath()
local transcript = assert(io.open(world .. "/transcript.txt", "w"))
local play = {}

function play.note(text)
  assert(transcript:write(text, "\n"))
  assert(transcript:flush())
end

function core.chat_send_player(_, text)
  play.note(text)
end

function play.player(name)
  return {
    is_player = function()
      return true
    end,
    get_player_name = function()
      return name
    end,
  }
end

-- A callback that returns true changes the game: a placed node would cost nothing, for one.
local function trigger(callbacks, times, ...)
  for _ = 1, times or 1 do
    for _, callback in ipairs(callbacks) do
      if core.callback_origins[callback].mod == "leaderboard" then
        assert(not callback(...), "a callback returned a value")
      end
    end
  end
end

local position, node = { x = 0, y = 0, z = 0 }, { name = "air" }

function play.dig(actor, times)
  trigger(core.registered_on_dignodes, times, position, node, actor)
end

function play.place(actor, times)
  trigger(core.registered_on_placenodes, times, position, node, actor, node)
end

function play.die(actor)
  trigger(core.registered_on_dieplayers, 1, actor, { type = "fall" })
end

function play.say(name, message)
  for _, callback in ipairs(core.registered_on_chat_messages) do
    if callback(name, message) then
      return
    end
  end
  error("nothing handled " .. message)
end

function play.note_file()
  local file = io.open(world .. "/leaderboard.tsv")
  play.note(file and file:read("*a") or "no file")
  if file then
    file:close()
  end
end

play.wait = coroutine.yield

-- Waits for the mod's timer, and then until no player's save has a score for the server.
function play.wait_until_reported(or_parked)
  local folder = world .. "/leaderboard-online/"
  repeat
    play.wait(0.5)
    local is_queued = false
    for _, name in ipairs(core.get_dir_list(folder, false)) do
      local file = assert(io.open(folder .. name))
      local save = file:read("*a")
      is_queued = save:find('"score"') and not (or_parked and save:find('"parked"')) or is_queued
      file:close()
    end
  until not is_queued
end

local steps = coroutine.create(assert(loadfile(world .. "/steps.lua")))

local function advance()
  local ran, seconds = coroutine.resume(steps, play)
  assert(ran, seconds)
  if coroutine.status(steps) == "dead" then
    core.request_shutdown()
  else
    core.after(seconds, advance)
  end
end

core.after(0, advance)
