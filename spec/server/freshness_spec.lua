-- Whatever a server has cached, it shows what the store holds, whoever wrote that.
local on_each_store = require "spec.support.server_stores"

on_each_store("a server that has answered before", function(start, servers)
  local command = require "spec.support.command"()
  local server, other, ann, bob

  local function page(path)
    local status, html = server.request("GET", path)
    assert.equal(200, status, html)
    return html
  end

  -- The API, the board's pages and the front page must all have those rows. It asks twice, so that
  -- all is cached afterwards.
  local function expect(rows)
    for _ = 1, 2 do
      assert.equal(rows, (server.rows("arcade")))
      for _, path in ipairs { "/", "/boards/arcade", "/boards/arcade?period=week" } do
        local shown = {}
        for rank, name, score in page(path):gmatch('"rank.-">(%d+).-<bdi>(.-)<.-"number">(%d+)') do
          shown[#shown + 1] = ("%s %s %s"):format(rank, name, score)
        end
        assert.equal(rows, table.concat(shown, ", "), path)
      end
    end
  end

  local function as_admin(writer, method, player, body)
    writer.ok(method, "/v1/players/" .. player.id, servers.ADMIN, body)
  end

  before_each(function()
    server, other = start(), start()
    ann, bob = server.register("Ann"), other.register("Bob")
    server.submit(ann, "arcade", { score = 5 })
    other.submit(bob, "arcade", { score = 3 })
    expect "1 Ann 5, 2 Bob 3"
  end)

  for _, who in ipairs { "its own", "another's" } do
    it("shows " .. who .. " submit, rename, ban and erasure", function()
      local writer = who == "its own" and server or other
      writer.submit(bob, "arcade", { score = 9 })
      expect "1 Bob 9, 2 Ann 5"
      as_admin(writer, "PATCH", ann, { name = "Anna" })
      expect "1 Bob 9, 2 Anna 5"
      as_admin(writer, "PATCH", bob, { banned = true })
      expect "1 Anna 5"
      local score = { values = { score = 20 } }
      server.refuses("403 banned", "POST", "/v1/boards/arcade/scores", bob.token, score)
      server.rows("arcade", "around=me", ann.token)
      as_admin(writer, "DELETE", ann)
      expect ""
      server.refuses("401 unauthorized", "GET", "/v1/boards/arcade/scores", ann.token)
    end)
  end

  it("forgets a name that a restore undid, though as many changes follow", function()
    command.succeeds("copy " .. servers.store() .. " backup.db")
    as_admin(other, "PATCH", ann, { name = "Anna" })
    expect "1 Anna 5, 2 Bob 3"
    command.succeeds("restore backup.db " .. servers.store())
    as_admin(other, "PATCH", bob, { name = "Rob" })
    expect "1 Ann 5, 2 Rob 3"
  end)

  it("forgets a player whom a restore undid, though as many register", function()
    command.succeeds("copy " .. servers.store() .. " backup.db")
    local cy = server.register("Cy")
    server.submit(cy, "arcade", { score = 4 })
    expect "1 Ann 5, 2 Cy 4, 3 Bob 3"
    command.succeeds("restore backup.db " .. servers.store())
    other.submit(other.register("Di"), "arcade", { score = 1 })
    server.refuses("401 unauthorized", "GET", "/v1/boards/arcade/scores", cy.token)
    expect "1 Ann 5, 2 Bob 3, 3 Di 1"
  end)

  it("keeps the pages of different addresses apart", function()
    local seen = {}
    for _, query in ipairs { "", "period=day", "player=" .. ann.id, "player=" .. bob.id } do
      local html = page("/boards/arcade?" .. query)
      assert.is_nil(seen[html], query)
      seen[html] = true
    end
  end)

  it("links a period's page to a neighbour that is stored later", function()
    local path, yesterday = "/boards/arcade?period=day", os.date("!%Y-%m-%d", os.time() - 86400)
    assert.not_matches("Earlier", page(path))
    local score = { player = ann.id, period = yesterday, values = { score = 1 } }
    other.ok("POST", "/v1/boards/arcade/scores", servers.ADMIN, score)
    assert.matches("Earlier", page(path))
  end)
end, true)
