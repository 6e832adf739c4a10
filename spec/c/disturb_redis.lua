-- Fails each allocation of the calls that a Redis board hands to the codec, and prints how many.
-- Usage, in the interpreter built from host.c: disturb_redis.lua FOLDER PORT
local fixture = require "spec.c.fixture"
local host = require "host"

local describe, port = fixture.describe, arg[2]
local rules = { keep = "best", ties = "dense", is_rich = true }
local rows, failures = fixture.rows(1, 3, true), 0

if package.loaded.jit then -- it crashes if memory runs out while it compiles the store's Lua
  package.loaded.jit.off()
end

-- Memory may run out after the server has written, so a failed call is whole or absent. Either way
-- the connection must not hand its reply to the next call.
local function exhaust(call)
  local board = fixture.board(rules, rows, port)
  local before = describe(board)
  local results = describe { fixture.invoke(board, call) }
  local after, state = describe(board), nil
  local allocation = 0
  repeat
    allocation = allocation + 1
    if state ~= before then
      board:close()
      board = fixture.board(rules, rows, port)
    end
    local what = ("%s at %d: "):format(call[1], allocation)
    local got = { host.stumble(allocation, fixture.invoke, board, call) }
    local ran_out, returned = table.remove(got, 1), table.remove(got, 1)
    state = describe(board)
    if returned and got[1] ~= nil then
      assert(describe(got) == results and state == after, what .. describe(got))
    else
      assert(ran_out and describe(got):find("memory"), what .. describe(got))
      assert(state == before or state == after, what .. state)
      failures = failures + 1
    end
    state = call[1] ~= "submit_once" and state -- its token may be spent
  until not ran_out
  board:close()
end

local known = fixture.name(3)
local row = { name = known, score = 20000.25, guild = "new", cohort = 99, at = 0 }
for _, call in ipairs {
  { "submit_once", "token", row },
  { "preview", row },
  {
    "modify",
    known,
    function()
      return row
    end,
  },
  { "merge", fixture.board(rules, { rows[1], row }) },
  { "remove_range", 1, 2 },
  { "seal" },
  { "groups", "guild" },
  { "in_group", "guild", known, { "top", 3 } },
  { "in_group", "guild", known, { "format" } },
} do
  exhaust(call)
end
print(failures)
