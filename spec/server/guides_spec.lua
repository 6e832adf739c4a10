-- Follows the two guides, with their own settings, verifier, unit and nginx sample.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local mime = require "mime"
local process = require "spec.support.process"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"

local RULES = [[
  return {
    play = function(replay, seed)
      return replay:match("^%d+") == tostring(seed) and #replay or nil, "that is another day's run"
    end,
  }]]
local DAILY = "/v1/boards/daily/scores"

describe("a server that is launched as the guides say #system", function()
  local servers = require "spec.support.server"()
  local command = require "spec.support.command"()
  local guide = files.read("docs/running.md")
  local etc, config, server, started

  local function relocated(text)
    return (text:gsub("/etc/hiscore", etc):gsub("lua5%.4", process.lua))
  end

  -- As under the unit, the settings and the verifier are outside the server's folder.
  before_each(function()
    etc, started = command.path("etc"), {}
    shell.check("mkdir " .. shell.quote(etc))
    config = relocated(guide:match("```lua\n(.-)```"))
    files.write(etc .. "/server.lua", config)
    files.write(etc .. "/rules.lua", RULES)
    files.write(
      etc .. "/verify.lua",
      files.read("docs/online.md"):match("```lua verify.lua\n(.-)```")
    )
    local unit = relocated(files.read("examples/hosting/hiscore.service"))
    server = servers.start { arguments = shell.quote(unit:match("\nExecStart=%S+ serve (%S+)")) }
  end)

  after_each(function()
    for _, other in ipairs(started) do
      other.stop()
    end
  end)

  local function todays_run(bytes)
    local seed = ("%d"):format(server.ok("GET", DAILY .. "?period=day").period.seed)
    return { values = { score = bytes }, replay = mime.b64(seed .. ("x"):rep(bytes - #seed)) }
  end

  it("counts only a score that its replay gives", function()
    local ann, run = server.register("Ann"), todays_run(20)
    local forged = { values = { score = 21 }, replay = run.replay }
    assert.equal(
      "unverified",
      server.refuses("422 refused", "POST", DAILY, ann.token, forged).cause
    )
    local late = { values = run.values, replay = run.replay, played_at = os.time() - 3 * 86400 }
    local refusal = server.refuses("422 refused", "POST", DAILY, ann.token, late)
    assert.equal("that is another day's run", refusal.error)
    assert.equal(1, server.ok("POST", DAILY, ann.token, run).periods.day.rank)
  end)

  it("takes the largest replay through nginx, and sees the player's address", function()
    local made = command.shell(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=scores"
        .. " -addext subjectAltName=IP:127.0.0.1 -keyout etc/key.pem -out etc/certificate.pem"
    )
    assert.equal(0, made.status, made.stderr)
    local site = relocated(files.read("examples/hosting/nginx.conf"))
      :gsub("listen 443", "listen 127.0.0.1:PORT")
      :gsub("http://127.0.0.1:8080", server.url)
    started[1] = require "spec.support.proxy"(server.url, site)
    command.write("run.json", dkjson.encode(todays_run(262144)))
    local line = "curl -sS --noproxy '*' --interface 127.0.0.2 --cacert etc/certificate.pem"
      .. " -H 'Authorization: Bearer %s' -d @run.json https://127.0.0.1:%d%s"
    local result = command.shell(line:format(server.register("Ann").token, started[1].port, DAILY))
    assert.matches('"outcome":"added"', result.stdout .. result.stderr, 1, true)
    servers.wait_for("the log to name the player's address", function()
      return server.log():find(" 127.0.0.2 POST " .. DAILY, 1, true)
    end)
  end)

  it("prints what the operator's guide shows, and carries on on Redis", function()
    started[1] = redis_server.start()
    local redis_url = "redis://127.0.0.1:" .. started[1].port
    local ids, players = {}, {}

    local function launch_day()
      for id, name, score in guide:gmatch("\n +%d  (%x+)  (%a+) +(%d+)") do
        players[#players + 1] = server.register(name)
        ids[id] = players[#players].id
        server.submit(players[#players], "arcade", { score = tonumber(score) })
      end
      server.ok("POST", DAILY, players[3].token, todays_run(20))
    end

    local function localized(text)
      return relocated(text)
        :gsub("%x+", ids)
        :gsub("http://127.0.0.1:8080", server.url)
        :gsub("redis://10.0.0.5:6379", redis_url)
    end

    local function timeless(text)
      local shape = text
        :gsub("%d+%-%d%d%-%d%d", "DAY")
        :gsub("%d%d:%d%d ", "TIME ")
        :gsub("replaced[%d-]+", "replaced")
        :gsub('"store":"%x+","now":%d+', "STAMP")
        :gsub("^" .. ("%w%w%w%w%-"):rep(4) .. "%w%w%w%w\n$", "CODE\n")
      local lines = {}
      for line in shape:gmatch("[^\n]*\n") do
        lines[#lines + 1] = line
      end
      table.sort(lines) -- Players who share a name are listed by their random ids.
      return lines
    end

    server.submit(server.register("Tester"), "arcade", { score = 5 })
    local count = 0
    for session in guide:gmatch("```console\n(.-)```") do
      for line, shown in localized(session):gsub("\n%$ ", "\n\0$ "):gmatch("%$ ([^\n]*)\n(%Z*)") do
        local result =
          command.shell(("cd %s && %s 2>&1"):format(shell.quote(servers.folder()), line))
        assert.same({ 0, timeless(shown) }, { result.status, timeless(result.stdout) }, line)
        count = count + 1
        if count == 1 then
          launch_day()
        end
      end
    end
    assert.is_true(count > 10)

    server.stop()
    server = servers.start { config = config:gsub("{", ("{ store = %q,"):format(redis_url), 1) }
    assert.equal("1 Ann 1200, 2 Bob 950", (server.rows("arcade")))
    assert.equal(players[2].id, server.ok("GET", "/v1/players/me", players[4].token).id)
  end)
end)
