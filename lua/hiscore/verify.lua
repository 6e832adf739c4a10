-- Makes a verifier of a function, for the server's setting `verify`. It runs on any Lua.
local dkjson = require "dkjson"
local json = require "hiscore.private.json"

---@class hiscore.verify.Run
---@field board string
---@field player string
---@field values table<string, number|string> as the player claims them
---@field played_at integer
---@field periods table<string, { key: string, seed: integer? }> by kind, such as "day"
---@field replay string

local object = json.object_encoder(dkjson.quotestring)

---Reads a run from standard input, and prints what `play` makes of it. Within `play`, `require`
---also looks beside the script, and `print` goes to standard error, where it spoils no answer.
---@param play fun(run: hiscore.verify.Run): table?, string? the values, or nil and why not
return function(play)
  local run = dkjson.decode(io.stdin:read("*l") or "")
  assert(type(run) == "table", "a verifier's input must start with a line of JSON")
  run.replay = io.stdin:read("*a")
  package.path = (arg and arg[0] or ""):gsub("[^/]*$", "?.lua;", 1) .. package.path
  io.output(io.stderr)
  rawset(_G, "print", function(...)
    for i = 1, select("#", ...) do
      io.write(i > 1 and "\t" or "", tostring((select(i, ...))))
    end
    io.write("\n")
  end)
  local values, reason = play(run)
  assert(type(values or {}) == "table", "a verifier returns a table of values, or nil and a reason")
  local members = {}
  for name, value in pairs(values or {}) do
    local is_long = type(value) == "number"
      and math.abs(value) >= 2 ^ 53
      and type(run.values[name]) == "string"
    members[#members + 1] = object(name, is_long and json.numeral(value) or value):sub(2, -2)
  end
  io.stdout:write(
    values and object("values", { "{" .. table.concat(members, ",") .. "}" })
      or object("refused", tostring(reason or "the game refuses that replay")),
    "\n"
  )
end
