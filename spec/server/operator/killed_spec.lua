-- A command that is killed and then repeated loses nothing, and counts nothing twice.
local process = require "spec.support.process"
local shell = require "spec.support.shell"
local with_operator = require "spec.support.command_operator"

-- The answer of every call of a store goes through `failure.check`, so this is the command, killed
-- after that many calls, or if that is negative, so many after an import's first batch.
local MORTAL = [[
local failure = require "hiscore.private.failure"
local check, limit, count = failure.check, tonumber(table.remove(arg, 1)), 0
function failure.check(...)
  count = count + 1
  if count == limit then
    os.execute("kill -KILL $PPID")
  end
  return check(...)
end
require("hiscore.cli.output").progress = function(_, done)
  limit = done and limit < 0 and count - limit or limit
end
print(require "hiscore.cli.main"(arg) == 0 and "ended")]]

with_operator("a killed command", function(scene)
  -- Returns whether it got to its end.
  local function run_until(limit, action, arguments)
    scene.command.write("mortal.lua", MORTAL)
    local line = ("cd %s && %s mortal.lua %d %s; exit $?"):format(
      shell.quote(scene.command.path("")),
      shell.quote(process.lua),
      limit,
      scene.line(action, arguments)
    )
    local paths = { LUA_PATH = package.path, LUA_CPATH = package.cpath }
    for name, path in pairs(paths) do
      paths[name] = (";" .. path):gsub(";([^/;])", ";" .. process.root .. "/%1"):sub(2)
    end
    local result = process.run { "sh", "-c", line, env = paths }
    local has_ended = result.stdout:find("ended\n$") ~= nil
    assert(has_ended or result.stdout == "" and result.status ~= 1, result.stderr)
    return has_ended
  end

  local function listings()
    return { scene.rows("sum"), (scene.rows("sum", "day")) }
  end

  it("bans and unbans", function()
    for _, player in ipairs { scene.ann, scene.bob } do
      scene.play(player, "sum", 5)
    end
    local ann, both, limit = { id = scene.ann.id }, "Ann 5, Bob 5", 0
    scene.under_load(function()
      repeat
        limit = limit + 1
        local has_banned = run_until(limit, "ban", ann)
        assert(scene.by_route("ban", ann))
        assert.same({ "Bob 5", "Bob 5" }, listings(), limit)
        local has_unbanned = run_until(limit, "unban", ann)
        assert(scene.by_route("unban", ann))
        assert.same({ both, both }, listings(), limit)
      until has_banned and has_unbanned or limit > 200
    end)
    assert.is_true(limit > 10 and limit <= 200, limit)
  end)

  it("merges, while both players keep submitting", function()
    local limit = 0
    repeat
      limit = limit + 3
      local from, into = scene.server.register("From"), scene.server.register("Into")
      scene.play(from, "sum", 1000)
      local stop_from, stop_into = scene.keep_playing(from), scene.keep_playing(into)
      local merge = { id = from.id, into = into.id }
      local has_run, has_ended = pcall(run_until, limit, "merge", merge)
      local has_merged, message = scene.by_command("merge", merge)
      local counts = { stop_from(), stop_into() }
      assert(has_run and has_merged, has_run and message or has_ended)
      local total = 1000
        + assert(tonumber(counts[1]), counts[1])
        + assert(tonumber(counts[2]), counts[2])
      local among = ("among=%s,%s"):format(from.id, into.id)
      assert.equal(("1 Into %d"):format(total), (scene.server.rows("sum", among)), limit)
    until has_ended or limit > 200
    assert.is_true(limit > 10 and limit <= 200, limit)
  end)

  -- The repeat is refused if the kill came after the import's last write.
  local function import_again(import)
    local has_run, message = scene.by_command("import", import)
    assert(has_run or message:find("--add", 1, true), message)
  end

  it("imports totals", function()
    local import, limit = { board = "dated", rows = {} }, 0
    for i, id in ipairs { scene.ann.id, scene.bob.id, "u1" } do
      import.rows[i] = { id = id, name = "Dee", values = { score = 10 - i } }
    end
    scene.under_load(function()
      repeat
        limit = limit + 1
        assert(scene.by_route("reset", import))
        assert(scene.by_route("ban", { id = scene.bob.id }))
        local has_ended = run_until(limit, "import", import)
        import_again(import)
        assert(scene.by_route("unban", { id = scene.bob.id }))
        assert.equal("Ann 9, Bob 8, Dee 7", (scene.rows("dated")), limit)
      until has_ended or limit > 200
    end)
    assert.is_true(limit > 10 and limit <= 200, limit)
  end)

  it("imports several batches, a second later", function()
    local import = { board = "dated", rows = {} }
    for i = 1, 1100 do
      import.rows[i] = { name = "p" .. i, values = { score = 1 } }
    end
    assert.is_false(run_until(-8, "import", import))
    require("socket").sleep(1)
    local _, told = assert(scene.by_command("import", import))
    assert.matches("carried on after the 1,000 rows", told)
    assert.matches("^1,100 rows\n.*\nbest +1 ", (scene.run("stats STORE --board dated")))
  end)
end)
