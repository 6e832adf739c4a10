-- What each format stored on Redis still opens, whole.
local frozen = require "spec.support.frozen"

local unpack = table.unpack or unpack

describe("a frozen sample of Redis", function()
  local fixture = require "spec.support.redis_fixture"()

  for _, program in ipairs { "redis-server", "valkey-server" } do
    it("has its boards, options and periods on " .. program, function()
      local server = fixture.start { program = program }
      for _, command in ipairs(dofile(frozen.folder .. "redis.data")) do
        server.command(unpack(command))
      end
      frozen.check_store(assert(fixture.connect(server)), true)
    end)

    it("has its groups, tokens, seals and alterations in format 2 on " .. program, function()
      local server = fixture.start { program = program }
      for _, command in ipairs(dofile "spec/frozen/redis_version2.data") do
        server.command(unpack(command))
      end
      local store = assert(fixture.connect(server))
      assert.same({ "altered", "league" }, store:names())
      local league = assert(store:board "league")
      assert.equal(
        "score\tname\tguild\tcohort\tat\n"
          .. "30.3\tann\tred\t-1\t2026-03-31T17:00:00Z\n"
          .. "20\tbob\tred\t1\t\n"
          .. '20\tcy\t"a\t""b"""\t1\t\n'
          .. "10\tdee\t\t1\t\n",
        league:serialize()
      )
      local guilds = { { value = 'a\t"b"', count = 1 }, { value = "red", count = 2 } }
      assert.same(guilds, league:groups "guild")
      assert.same(
        { 1, 2 },
        { league:group("cohort", 1):rank "cy", league:group("cohort", 1):rank "dee" }
      )
      assert.equal("bob", league:group("guild", "red"):at(2).name)
      assert.same({ 1, "duplicate" }, { league:submit_once("match\0\255", "ann", 1) })
      fixture.assert_failure("sealed", "sealed", league:submit("ann", 1))
      assert(league:seal(false))
      assert.same({ 1, "added", nil, 1 }, { league:submit_once("new", "eve", 40) })
      assert.equal(4, #league:group("cohort", 1))

      local altered =
        assert(store:board("altered", { columns = { "name", { "score", max = 50 } } }))
      assert.same({ 30, 60 }, { altered:score "ann", altered:options().remember })
      fixture.assert_failure("invalid", "25", altered:submit("bob", 26))
    end)
  end
end)
