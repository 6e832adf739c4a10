-- Seeded requests, from right to hardly HTTP, against a real server. HISCORE_SEED chooses others.
local Random = require "spec.support.random"
local dkjson = require "dkjson"
local socket = require "socket"

local SEED, COUNT = tonumber(os.getenv("HISCORE_SEED")) or 1, 4000
local CONFIG = [[return {
  boards = {
    arcade = { every = { "day", 60 } },
    runs = { keep = "all", capacity = 5, ties = "dense", groups = { "car", "seed" }, columns = {
      "score", { "seed", type = "integer" }, { "car", type = "string" },
      { "lap", type = "duration" }, { "at", type = "time", default = "now" } } },
    kills = { keep = "sum", writers = "players", every = { "week" } },
    ["level-*"] = { keep = "first", every = { "day" } },
    cup = { opens = 0, closes = 86400 },
  },
  limits = { requests = math.huge, writes = math.huge, players = math.huge, new_boards = 5 },
  proxies = { "127.0.0.1" },
}]]
-- stylua: ignore
local ODD_JSON = {
  "0", "-0", "-1", "1.5", "1e308", "-1e308", "1e999", "5e-324", "9007199254740993", "253402300800",
  "null", "true", "[]", "{}", "[1]", '{"a":{}}', '""', '" "', '"7"', '"9223372036854775808"',
  '"\\u0000"', '"\\ud800"', '"\255"', '"%s%d"', '"<b>"', '"2026-03-31T17:00:00Z"', "NaN", "0x10",
  '"' .. ("x"):rep(300) .. '"',
}
-- stylua: ignore
local ODD_WORDS = {
  "", "0", "1", "3", "-1", "1e3", "2147483646", "99999999999999999999", "nan", "me", "day", "week",
  "60s", "2026-02-30", "2026-W53", "-5", "%00", "%FF", "%", "%25s", "..", "%2F", "%3Cb%3E",
  "car:a", "car:", "car:%FF", "seed:7", "seed:x", "seed:1e999", ":", ",", "0123456789abcdef",
  "level-*", "*", "level-", "level-1,arcade", "_players", ("x"):rep(300),
}
local PARAMETERS = { "first", "count", "around", "among", "group", "period", "page", "player" }
local STANDINGS, FAMILY = { "boards", "period", "after" }, { "first", "count" }

local function new_maker(random, players, admin)
  local function usually(value, odd)
    return random:one_in(6) and random:pick(odd) or value
  end

  local function object(members)
    local parts = {}
    for _, member in ipairs(members) do
      if not random:one_in(member.absent or 12) then
        parts[#parts + 1] = ('"%s":%s'):format(member[1], usually(member[2], ODD_JSON))
      end
    end
    return "{" .. table.concat(parts, ",") .. "}"
  end

  local function query(id, names)
    local parts = {}
    for i = 1, random:integer(0, 2) do
      parts[i] = random:pick(names or PARAMETERS)
        .. "="
        .. (random:one_in(5) and id or random:pick(ODD_WORDS))
    end
    return "?" .. table.concat(parts, "&")
  end

  -- Returns the method, the path, the body, and whether the route is the admin's.
  local function choose_call(id)
    local name = random:pick { "arcade", "runs", "kills", "level-" .. random:integer(1, 30) }
    name = random:one_in(30) and "cup" or name
    local board, kind = usually(name, ODD_WORDS), random:integer(1, 25)
    local scores, player =
      "/v1/boards/" .. board .. "/scores", "/v1/players/" .. usually(id, ODD_WORDS)
    if kind <= 8 then
      local values = { { "score", random:integer(0, 9) } }
      if name == "runs" then
        values =
          { values[1], { "seed", 7 }, { "car", '"a"' }, { "lap", 1.5 }, { "at", 9, absent = 2 } }
      end
      local members =
        { { "values", object(values) }, { "played_at", os.time() - random:integer(0, 200) } }
      members[3] = random:one_in(8) and { "player", '"' .. id .. '"' } or nil
      members[4] = members[3] and { "period", '"day"', absent = 2 }
      members[3] = members[3] or { "period", os.date('!"%Y-%m-%d"'), absent = 2 }
      return "POST", scores, object(members)
    elseif kind == 9 then
      return "GET", player .. "/scores" .. query("level-*", STANDINGS)
    elseif kind == 10 then
      return "GET", "/v1/boards" .. query(2, FAMILY) .. "&family=" .. usually("level-*", ODD_WORDS)
    elseif kind <= 13 then
      return "GET", scores .. query(id)
    elseif kind <= 16 then
      return "GET",
        random:pick { "/boards/" .. board, "/boards/" .. board, "/", player } .. query(id)
    elseif kind == 17 then
      local outside_id = { "outside_id", '"steam:1"', absent = 2 }
      return "POST", "/v1/players", object { { "name", '"Ann"' }, outside_id }, random:one_in(2)
    elseif kind == 20 then
      local other, spare = random:pick(players), random:pick(players.spare)
      local sign_in =
        { { "code", '"' .. other.code .. '"' }, { "merge", '"' .. spare.token .. '"', absent = 2 } }
      local spares = "/v1/players/" .. usually(spare.id, ODD_WORDS)
      local call = random:pick {
        { player .. "/name", { { "name", '"Cy"' } } },
        { "/v1/players/" .. spare.id .. "/code", { { "revoke", "true", absent = 2 } }, true },
        { "/v1/players/me/code", { { "revoke", "false", absent = 2 } } },
        { "/v1/tokens", sign_in },
        { spares .. "/merge", { { "into", '"' .. other.id .. '"' } }, true },
      }
      return "POST", call[1], object(call[2]), call[3]
    elseif kind == 18 then
      return "PATCH",
        player,
        object {
          { "name", '"Bob"' },
          { "banned", "false", absent = 2 },
          { "name_locked", "false", absent = 2 },
        }
    elseif kind > 20 then
      local values = { "values", object { { "score", random:integer(0, 9) } } }
      local row = object { { "id", '"' .. id .. '"', absent = 2 }, { "name", '"Old"' }, values }
      local import = {
        { "rows", "[" .. usually(row, ODD_JSON) .. "]" },
        { "add", "true" },
        { "period", '"day"', absent = 2 },
      }
      local period = random:one_in(2) and "?period=" .. usually("day", ODD_WORDS) or ""
      local call = random:pick {
        { "PATCH", scores .. "/" .. usually(id, ODD_WORDS) .. period, object { values } },
        { "DELETE", scores .. "/" .. id .. "?position=" .. usually(1, ODD_WORDS) },
        { "POST", player .. "/reinstate" },
        { "POST", "/v1/boards/" .. board .. "/import", object(import) },
        { "DELETE", scores .. period },
        {
          "PATCH",
          "/v1/boards/" .. board .. period,
          object { { "sealed", tostring(random:one_in(4)) } },
        },
      }
      return call[1], call[2], call[3], true
    end
    return "DELETE",
      kind == 19 and scores .. "/" .. usually(id, ODD_WORDS) or "/v1/players/" .. random:pick(
        ODD_WORDS
      ) .. "0"
  end

  local function damage(text)
    local at = random:integer(1, #text)
    local inserted = random:pick { "", "\0", "\r\n", "\n", " ", ":", "%", "\255", ("A"):rep(40000) }
    return text:sub(1, at - 1)
      .. inserted
      .. text:sub(random:one_in(4) and #text + 1 or at + random:integer(0, 3))
  end

  -- Returns a request, and whether it is certainly HTTP.
  return function()
    local player = random:pick(players)
    local method, path, body, is_admins = choose_call(player.id)
    method = random:one_in(20) and random:pick { "GET", "PUT", "HEAD", "OPTIONS", "BREW" } or method
    local lines = { ("%s %s HTTP/1.1"):format(method, path), "Host: x", "Connection: close" }
    lines[#lines + 1] = "Authorization: Bearer "
      .. usually((is_admins or random:one_in(5)) and admin or player.token, ODD_WORDS)
    if random:one_in(2) then
      lines[#lines + 1] = "Idempotency-Key: " .. usually(random:integer(1, 99), ODD_WORDS)
      lines[#lines + 1] = "X-Forwarded-For: " .. usually("2001:db8::1", ODD_WORDS)
    end
    body = body and (random:one_in(10) and damage(body) or body) or ""
    lines[#lines + 1] = "Content-Length: " .. #body
    local text = table.concat(lines, "\r\n") .. "\r\n\r\n" .. body
    if random:one_in(5) then
      return damage(text), false
    end
    return text, true
  end
end

describe("a server #system", function()
  local servers = require "spec.support.server"()

  it(("answers or drops %d requests from seed %d, and never fails"):format(COUNT, SEED), function()
    local server, players, seen = servers.start { config = CONFIG }, {}, {}
    players.spare = {} -- who may be merged or signed out
    for i = 1, 8 do
      players[i], players.spare[i] = server.register("P" .. i), server.register("S" .. i)
      players[i].code = server.ok("POST", "/v1/players/me/code", players[i].token).code
    end
    local make_request = new_maker(Random.new(SEED), players, servers.ADMIN)
    for _ = 1, COUNT do
      local request, is_http = make_request()
      local connection = assert(socket.connect("127.0.0.1", server.port))
      connection:settimeout(is_http and 20 or 0.02) -- It may wait for the rest.
      connection:send(request)
      local whole, problem, part = connection:receive("*a")
      connection:close()
      local reply = whole or part
      local status = tonumber(reply:match("^HTTP/1%.%d (%d+)"))
      local context = ("%q\n%s\n%s"):format(
        request:sub(1, 600),
        reply:sub(1, 600),
        tostring(problem)
      )
      assert(status or not is_http, context)
      -- Nothing is wrong with the store, so a 503 would be an error in the server's own code.
      assert(
        not status or status < 500 or status == 505 and not is_http,
        context .. server.log():sub(-300)
      )
      local json = whole
        and not request:find("^HEAD")
        and reply:match("application/json.-\r\n\r\n(.+)")
      assert(not json or dkjson.decode(json), context)
      seen[status or 0] = (seen[status or 0] or 0) + 1
    end
    for _, status in ipairs { 200, 201, 400, 401, 403, 404, 405, 422 } do
      assert.is_not_nil(seen[status], status)
    end
    assert.is_true(seen[200] > COUNT / 8)
    assert.equal(0, server.stop(), server.log():sub(-2000))
  end)
end)
