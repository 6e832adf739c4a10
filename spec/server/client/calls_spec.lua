local files = require "spec.support.files"
local online = require "hiscore.online"
local process = require "spec.support.process"

describe("hiscore.online", function()
  local scene = require "spec.support.online_scene"()
  local servers, games = scene.servers, scene.games

  it("is one file, which works with no C, no os and no other part of hiscore", function()
    local folder = servers.folder()
    files.write(folder .. "/online.lua", files.read("lua/hiscore/online.lua"))
    local script = [[
      local dkjson = require "dkjson"
      local json = { decode = dkjson.decode }
      function json.encode(value) return dkjson.encode(assert(type(value) == "table" and value)) end
      require, package, io, os = nil, nil, nil, nil
      local online = dofile("online.lua")
      function online.clock() return 1800000000 end
      local client = online.new {
        url = "http://127.0.0.1:1", json = json, load = function() end,
        save = function() return true end,
        request = function(request) print(request.method, request.url, request.body) end,
      }
      client:submit("arcade", { score = 1, car = "GT" })
      client:update()
    ]]
    local result = process.run { process.lua, "-e", script, cwd = folder }
    assert.equal("", result.stderr)
    assert.equal('POST\thttp://127.0.0.1:1/v1/players\t{"name":"Player"}\n', result.stdout)
  end)

  it("writes a decimal point in a locale that has a comma", function()
    local folder, locale = servers.folder(), "de_DE.ISO-8859-1"
    process.run { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder .. "/" .. locale }
    local script = [[
      assert(os.setlocale("", "numeric"):find("^de_DE"))
      dofile("lua/hiscore/online.lua").new {
        url = "http://127.0.0.1:1", load = function() end, save = io.write, request = print,
      }:submit("laps", { time = 3 / 2 })
    ]]
    local result =
      process.run { process.lua, "-e", script, env = { LOCPATH = folder, LC_ALL = locale } }
    assert.equal("", result.stderr)
    assert.matches('{\\"time\\":1.5}', result.stdout, 1, true)
  end)

  it("raises on the game's line for a wrong argument", function()
    local client = games.start("http://127.0.0.1:1").client
    local function options(url)
      return { url = url, request = print, load = print, save = print }
    end
    for message, call in pairs {
      ["the options must be a table, not nil"] = { online.new },
      ['unknown field "uri" in the options'] = { online.new, { uri = "" } },
      ['not "host:80"'] = { online.new, options("host:80") },
      ['not "http://a b"'] = { online.new, options("http://a b") },
      ["values must be a table, not number"] = { client.submit, client, "arcade", 120 },
      ["values must be by column"] = { client.submit, client, "arcade", { 120 } },
      ["won must be a number or a string"] = { client.submit, client, "arcade", { won = true } },
      ["name must be a string, not nil"] = { client.rename, client },
      ["on_result must be a function, not string"] = { client.erase, client, "x" },
      ["name must be a string, not number"] = { client.profile, client, 1 },
      ["on_result must be a function, not nil"] = { client.code, client },
      ["code must be a string, not number"] = { client.sign_in, client, 1234 },
      ["merge must be a boolean"] = { client.sign_in, client, "x", print, { merge = 1 } },
      ['unknown field "day"'] = { client.submit, client, "arcade", {}, print, { day = "x" } },
      ["boards must be a string, not nil"] = { client.standings, client },
      ['unknown field "count"'] = { client.standings, client, "level-*", { count = 1 } },
      ["board must be a string, not nil"] = { client.rows, client },
      ['unknown field "page" in the query'] = { client.rows, client, "arcade", { page = 1 } },
      ["count must be a number, not string"] = { client.rows, client, "arcade", { count = "1" } },
    } do
      local _, raised = pcall(function()
        call[1](call[2], call[3], call[4], call[5], call[6])
      end)
      assert.matches("calls_spec%.lua:%d+: ", raised)
      assert.matches(message, raised, 1, true)
    end
  end)
end)
