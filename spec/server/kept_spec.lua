-- What the server has promised: the stored format of its players, and the manual's examples.
local files = require "spec.support.files"
local manual = require "spec.support.manual"

describe("a server", function()
  local servers = require "spec.support.server"()

  it("knows the tokens, bans and spent keys of the frozen sample", function()
    local zoe = {
      token = "c33208b0980e0ecb.9c7733d919242fc23431d8764e389f388e3bc393f9218b6d6559cc5959a1957a",
    }
    local cheat =
      "ffdff3f5b6315210.d41fb461a28c9b605ea51c94105b678617d768979a864179407dbbce1fb3b9e3"
    files.write(servers.folder() .. "/hiscore.db", files.read("spec/frozen/server1.db"))
    local server = servers.start {
      config = [[return { boards = { kills = {
        keep = "sum", writers = "players", every = { "day" },
        grace = math.huge, remember = math.huge,
      } } }]],
    }
    assert.is_true(server.ok("GET", "/v1/players/me", cheat).banned)
    assert.equal("duplicate", server.submit(zoe, "kills", { score = 3 }, 1774976400, "m1").outcome)
    assert.equal("1 Zoë 3", (server.rows("kills", "period=2026-03-31")))
  end)

  it("runs on the manual's configuration", function()
    local server
    for _, example in ipairs(manual.examples()) do
      server = example.page == "docs/server.md"
          and example.heading == "Settings"
          and servers.start { config = example.code }
        or server
    end
    local ann = server.register("Ann")
    assert.equal(1, server.submit(ann, "laps", { time = 61.5, country = "NZ" }).rank)
    local body = { values = { time = 19, country = "NZ" } }
    server.refuses("422 invalid", "POST", "/v1/boards/laps/scores", ann.token, body)
  end)
end)
