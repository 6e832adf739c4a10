-- A served game under load, and its operator, who uses either the command or the admin's routes.
local assert = require "luassert"
local busted = require "busted"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local on_each_store = require "spec.support.server_stores"
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local SETTINGS = [[
limits = { requests = 1e6, writes = 1e6, players = 1e6 },
boards = {
  best = { every = { "day", "week" } },
  last = { keep = "last" },
  sum = { keep = "sum", writers = "players", every = { "day" } },
  all = { keep = "all", capacity = 4, every = { "day" } },
  brief = { every = { 1 }, history = 1 },
  few = { capacity = 2 },
  ships = { columns = { "score", { "name", type = "string" } } },
  dated = { keep = "sum", columns = { "score", { "at", type = "time", default = "now" } } },
}]]

-- Adds 1 to a total again and again, until a file appears. It then prints how often, or a refusal.
local LOAD = [[
local http, ltn12, socket = require "socket.http", require "ltn12", require "socket"
local url, token, stop = ...
local count, status = 0, nil
repeat
  local body = ('{"values":{"score":1},"played_at":%d}'):format(os.time())
  status = select(2, http.request {
    url = url .. "/v1/boards/sum/scores",
    method = "POST",
    headers = {
      authorization = "Bearer " .. token,
      ["content-length"] = #body,
      ["idempotency-key"] = "load" .. count,
    },
    source = ltn12.source.string(body),
  })
  count = count + 1
  socket.sleep(0.02)
until status ~= 200 or io.open(stop)
print(status == 200 and count or "refused: " .. status)]]

local function flag(name, value)
  return value and (" --%s %s"):format(name, value) or ""
end

-- Each action takes a table with some of `board`, `id`, `period`, `position`, `score`, `name`,
-- `into` and `rows`, and gives the command's words, and then the route's method, path and body.
local function describe(action, a)
  local place = "STORE" .. flag("board", a.board) .. flag("period", a.period)
  local id, board = a.id or "", "/v1/boards/" .. (a.board or "")
  local player, values = "/v1/players/" .. id, { score = a.score }
  local query = {}
  query[#query + 1] = a.period and "period=" .. a.period
  query[#query + 1] = a.position and "position=" .. a.position
  query = query[1] and "?" .. table.concat(query, "&") or ""
  local row, score = board .. "/scores/" .. id .. query, tostring(a.score)
  -- stylua: ignore
  local forms = {
    submit = { "submit %s %s " .. score, "POST", board .. "/scores",
               { player = id, period = a.period, values = values } },
    update = { "update %s %s score=" .. score, "PATCH", row, { values = values } },
    remove = { "remove %s %s" .. flag("position", a.position), "DELETE", row },
    reinstate = { "reinstate %s %s", "POST", player .. "/reinstate" },
    ban = { "ban %s %s", "PATCH", player, { banned = true } },
    unban = { "unban %s %s", "PATCH", player, { banned = false } },
    rename = { "rename %s %s " .. tostring(a.name), "PATCH", player, { name = a.name } },
    unlock = { "rename %s %s --unlock", "PATCH", player, { name_locked = false } },
    merge = { "merge %s %s " .. tostring(a.into), "POST", player .. "/merge", { into = a.into } },
    erase = { "erase %s %s", "DELETE", player },
    import = { "import rows.json %s" .. (a.add and " --add" or ""), "POST", board .. "/import",
               { rows = a.rows, period = a.period, add = a.add } },
    reset = { "reset %s --yes", "DELETE", board .. "/scores" },
    seal = { "seal %s", "PATCH", board .. query, { sealed = true } },
  }
  local form = forms[action]
  return form[1]:format(place, id), form[2], form[3], form[4]
end

-- `block` gets the scene, which is filled anew before each spec.
return function(title, block)
  on_each_store(title, function(start, servers)
    local command = require "spec.support.command"()
    local scene = { command = command }

    function scene.words(line)
      return (line:gsub("STORE", shell.quote(servers.store())))
    end

    function scene.run(line, stdin)
      return command.succeeds(scene.words(line), stdin)
    end

    function scene.line(action, arguments)
      local rows = {}
      for i, row in ipairs(arguments.rows or {}) do
        rows[i] = { id = row.id, name = row.name, score = row.values.score }
      end
      command.write("rows.json", dkjson.encode(rows))
      return scene.words((describe(action, arguments)))
    end

    -- Both return whether the action was done, and what was said.
    function scene.by_command(action, arguments)
      local result = command.shell("hiscore " .. scene.line(action, arguments))
      assert.not_matches("%.lua:%d", result.stderr)
      return result.status == 0, result.stderr
    end
    function scene.by_route(action, arguments)
      local _, method, path, body = describe(action, arguments)
      local status, _, _, text =
        scene.server.request(method, path, { token = servers.ADMIN, body = body })
      assert.is_true(status < 500, text)
      return status < 300, text
    end

    function scene.play(player, board, score)
      return scene.server.submit(player, board, { score = score })
    end

    -- What players see, such as "Ann 20, Bob 10", without the load's row; and those rows.
    function scene.rows(board, period)
      local _, reply = scene.server.rows(board, period and "period=" .. period)
      local texts, rows = {}, {}
      for _, row in ipairs(reply.rows) do
        if row.name ~= "Load" then
          texts[#texts + 1], rows[#rows + 1] = ("%s %d"):format(row.name, row.values.score), row
        end
      end
      return table.concat(texts, ", "), rows
    end

    -- Has a player keep adding 1 to their total, until the function that it returns says how often.
    function scene.keep_playing(player)
      local line, id = "%s load.lua %s %s %s.stop >%s.out 2>&1 &", player.id
      command.write(id .. ".out", "")
      command.shell(line:format(shell.quote(process.lua), scene.server.url, player.token, id, id))
      return function()
        command.write(id .. ".stop", "")
        return servers.wait_for("the load to end", function()
          return files.read(command.path(id .. ".out")):match("^(.*)\n")
        end)
      end
    end

    -- Runs `work` while another player submits, none of whose scores may be lost or refused.
    function scene.under_load(work)
      local stop = scene.keep_playing(scene.server.register("Load"))
      local has_passed, problem = pcall(work)
      local count = stop()
      if not has_passed then
        error(problem, 0)
      end
      assert.matches("Load " .. count .. "%f[%D]", (scene.server.rows("sum")))
    end

    busted.before_each(function()
      scene.server = start(SETTINGS)
      command.write("load.lua", LOAD)
      for _, name in ipairs { "Ann", "Bob", "Cy" } do
        scene[name:lower()] = scene.server.register(name)
      end
    end)

    block(scene)
  end)
end
