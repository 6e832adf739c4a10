local files = require "spec.support.files"
local on_each_store = require "spec.support.server_stores"
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local BOARDS = [[boards = {
  ["level-*"] = { title = "Levels", every = { "day" }, columns = { { "score", max = 100 } } },
  ["level-hard-*"] = { order = { "score asc" } },
  ["level-boss"] = { keep = "last" },
},]]

local function path(board)
  return "/v1/boards/" .. board .. "/scores"
end

local function members(server, family, query)
  local reply, names = server.ok("GET", "/v1/boards?family=" .. family .. (query or "")), {}
  for i, board in ipairs(reply.boards) do
    names[i] = board.name
  end
  return reply.total .. ": " .. table.concat(names, " ")
end

on_each_store("a family", function(start, servers)
  it("serves an exact name first, then the longest start, and lists in natural order", function()
    local server = start(BOARDS)
    local ann, long = server.register("Ann"), "level-" .. ("a1"):rep(61)
    for name in ("10 2 02 1b boss hard-1 0"):gmatch("%S+") do
      server.submit(ann, "level-" .. name, { score = 1 })
      server.submit(ann, "level-" .. name, { score = 3 })
      server.submit(ann, "level-" .. name, { score = 2 })
    end
    for name, score in pairs { ["2"] = 3, boss = 2, ["hard-1"] = 1 } do
      assert.equal("1 Ann " .. score, (server.rows("level-" .. name)))
    end
    assert.equal("5: level-0 level-1b level-2 level-02 level-10", members(server, "level-*"))
    assert.equal("5: level-1b level-2", members(server, "level-*", "&first=2&count=2"))
    assert.equal("5: ", members(server, "level-*", "&first=6"))
    assert.equal("1: level-hard-1", members(server, "level-hard-*"))
    local family = server.ok("GET", "/v1/boards").boards[1]
    assert.same({ "level-*", "Levels" }, { family.name, family.title })
    assert.equal("added", server.submit(ann, long, { score = 1 }).periods.day.outcome)
    server.refuses("404 not_found", "GET", path(long .. "a"))
  end)

  it("makes a member for nothing but an accepted score", function()
    local server = start(BOARDS .. "check_score = function(_, _, v) return v.score ~= 13 end")
    local ann, bob, one = server.register("Ann"), server.register("Bob"), path("level-1")
    server.ok("PATCH", "/v1/players/" .. bob.id, servers.ADMIN, { banned = true })
    local score = { values = { score = 1 } }
    server.refuses("401 unauthorized", "POST", one, nil, score)
    server.refuses("403 banned", "POST", one, bob.token, score)
    server.refuses("422 invalid", "POST", one, ann.token, { values = { score = 101 } })
    server.refuses("422 refused", "POST", one, ann.token, { values = { score = 13 } })
    for _, name in ipairs { "other", "level", "level-*", "level-A", "level-1@day@2026-01-01" } do
      server.refuses("404 not_found", "POST", path(name), ann.token, score)
    end
    server.refuses("404 not_found", "PATCH", "/v1/boards/level-1", servers.ADMIN, { sealed = true })
    server.refuses("404 not_found", "PATCH", one .. "/" .. ann.id, servers.ADMIN, score)
    assert.equal(0, server.ok("DELETE", one, servers.ADMIN).removed)
    assert.equal(0, server.ok("DELETE", one .. "/" .. ann.id, servers.ADMIN).removed)
    assert.equal(0, server.ok("GET", one).total)
    assert.equal(0, server.ok("GET", one .. "?period=day", bob.token).total)
    assert.equal("0: ", members(server, "level-*"))
    server.refuses("404 not_found", "GET", "/v1/boards?family=level-1")
    server.refuses("400 bad_request", "GET", "/v1/boards?count=1")
  end)

  it("has no page for a name that no score has made, and does not repeat that name", function()
    local server = start(BOARDS)
    for _, query in ipairs { "", "?period=day", "?period=2001-01-01", "?period=x&page=2" } do
      local status, page = server.request("GET", "/boards/level-cheap-gold" .. query)
      assert.equal(404, status)
      assert.matches("<title>Levels</title>", page, 1, true)
      assert.not_matches("cheap", page)
    end
    server.submit(server.register("Ann"), "level-cheap-gold", { score = 1 })
    server.ok("DELETE", path "level-cheap-gold", servers.ADMIN)
    for _, query in ipairs { "", "?period=day", "?period=2001-01-01" } do
      assert.equal(200, (server.request("GET", "/boards/level-cheap-gold" .. query)))
    end
  end)

  it("says that its own name is no board's", function()
    local refused = start(BOARDS).refuses("404 not_found", "GET", path "level-*")
    assert.equal('"level-*" is a family; name one of its boards, such as "level-1"', refused.error)
  end)

  it("can be held to fixed levels, as the manual shows", function()
    local server =
      start(files.read("docs/online.md"):match("# A board for every level.-\nreturn {(.-)}\n```"))
    local ann, score = server.register("Ann"), { values = { score = 1 } }
    for _, name in ipairs { "level-0", "level-01", "level-62", "level-1e1", "level-" } do
      server.refuses("422 refused", "POST", path(name), ann.token, score)
    end
    server.submit(ann, "level-1", score.values)
    server.submit(ann, "level-61", score.values)
    server.submit(ann, "arcade", score.values)
    assert.equal("2: level-1 level-61", members(server, "level-*"))
  end)

  it("gives the command a player's first ranks in natural order", function()
    local server = start(BOARDS)
    local ann = server.register("Ann")
    for level = 8, 14 do
      server.submit(ann, "level-" .. level, { score = 1 })
    end
    local listed =
      shell.capture(("%s tools/hiscore players %s"):format(process.lua, servers.store()))
    local ranks = "level-8 #1, level-9 #1, level-10 #1, level-11 #1, level-12 #1, and 2 more\n"
    assert.matches(ranks, listed, 1, true)
  end)

  it("binds players, and not the admin, by its two limits", function()
    local server = start(BOARDS .. "limits = { boards = 2, new_boards = 3 }")
    local ann, score = server.register("Ann"), { values = { score = 1 } }
    for _, name in ipairs { "level-1", "level-2", "level-1", "level-2" } do
      server.submit(ann, name, score.values)
    end
    assert.equal(
      "boards",
      server.refuses("503 full", "POST", path "level-3", ann.token, score).cause
    )
    server.submit(ann, "level-hard-1", score.values)
    server.refuses("429 rate_limited", "POST", path "level-hard-2", ann.token, score)
    server.ok("POST", path "level-4", servers.ADMIN, { values = score.values, player = ann.id })
    local rows = { { name = "Old", values = score.values } }
    server.ok("POST", "/v1/boards/level-5/import", servers.ADMIN, { rows = rows })
    server.submit(ann, "level-5", score.values)
    assert.equal("4: level-1 level-2 level-4 level-5", members(server, "level-*"))
    assert.equal("1: level-hard-1", members(server, "level-hard-*"))
  end)

  it("gives changed bounds and columns to its members and their periods", function()
    local server = start(BOARDS)
    local ann = server.register("Ann")
    server.submit(ann, "level-1", { score = 100 })
    for _, most in ipairs { 200, 100, 300 } do
      server.stop()
      server = start(([[boards = { ["level-*"] = { every = { "day" },
        columns = { { "score", max = %d }, "coins" } },
        ["level-boss"] = { keep = "last" } }]]):format(most))
      local result = server.submit(ann, "level-1", { score = most, coins = 7 })
      assert.equal(most == 100 and "unchanged" or "updated", result.periods.day.outcome)
      local over = { values = { score = most + 1 } }
      server.refuses("422 invalid", "POST", path "level-1", ann.token, over)
    end
    assert.same({ score = 300, coins = 7 }, server.ok("GET", path "level-1").rows[1].values)
  end)

  it("stops the start at a clash, once it has a member", function()
    local clashing = 'boards = { ["level-*"] = { keep = "last" } }'
    start(clashing).stop()
    local server = start(BOARDS)
    server.submit(server.register("Ann"), "level-7", { score = 1 })
    server.stop()
    local _, raised = pcall(start, clashing)
    local message = type(raised) == "table" and raised.message or raised
    assert.matches("boards.level-* clashes", message, 1, true)
    assert.matches("--board level-7 --yes", message, 1, true)
    assert.equal("1 Ann 1", (start(BOARDS).rows("level-7")))
  end)

  it("takes over stored boards, and hands them on, as the names change", function()
    local server = start 'boards = { ["l-1"] = {}, ["l-2"] = {}, ["l-x1"] = {} }'
    server.submit(server.register("Ann"), "l-1", { score = 1 })
    server.stop()
    assert.has_error(function()
      start 'boards = { ["l-*"] = { keep = "last" } }'
    end)
    for _, case in ipairs {
      { "", "3: l-1 l-2 l-x1" },
      { '["l-x*"] = {}, ["l-2"] = {}', "1: l-1" },
      { "", "3: l-1 l-2 l-x1" },
    } do
      server = start(('boards = { ["l-*"] = {}, %s }'):format(case[1]))
      assert.equal(case[2], members(server, "l-*"))
      assert.equal("1 Ann 1", (server.rows("l-1")))
      server.stop()
    end
  end)

  it("has members on which the command works", function()
    local server = start(BOARDS .. "limits = { boards = 2 }")
    local ann, file = server.register("Ann"), servers.folder() .. "/old.csv"
    local function run(command, board, rest)
      local line = "%s tools/hiscore %s %s --board %s %s 2>&1"
      return (shell.capture(line:format(process.lua, command, servers.store(), board, rest or "")))
    end
    run("show", "level-1")
    assert.matches("no score yet", run("seal", "level-1"))
    run("submit", "level-1", ann.id .. " 101")
    assert.equal("0: ", members(server, "level-*"))
    run("submit", "level-1", ann.id .. " 20")
    assert.equal("1 Ann 20", (server.rows("level-1", "period=day")))
    run("update", "level-1", ann.id .. " score=30")
    assert.matches("Ann +30", run("show", "level-1", "--period day"))
    files.write(file, "name,score\nOld,7\n")
    run("import " .. file, "level-2")
    assert.equal("1 Old 7", (server.rows("level-2")))
    run("reset", "level-2", "--yes")
    assert.equal("", (server.rows("level-2")))

    run("drop", "level-1", "--yes")
    assert.equal("1: level-2", members(server, "level-*"))
    server.submit(ann, "level-3", { score = 1 })
    server.refuses("503 full", "POST", path "level-1", ann.token, { values = { score = 1 } })
    run("drop", "level-3", "--yes")
    server.submit(ann, "level-3", { score = 2 })
    assert.equal("1 Ann 2", (server.rows("level-3", "period=day")))
  end)
end, true)
