-- Runs a block of specs on a game in this process, once for each store.
local Game = require "hiscore.game.game"
local busted = require "busted"
local files = require "spec.support.files"
local hiscore = require "hiscore"
local rules = require "hiscore.game.rules"
local scores = require "hiscore.game.scores"
local sqlite = require "hiscore.sqlite"
local tables = require "hiscore.private.tables"

local function served(boards)
  local list = {}
  for name, given in pairs(boards) do
    local options = { id = "player", keep = given.keep or "best", capacity = given.capacity }
    options.columns, options.order = given.columns, given.order
    options = hiscore.new(options):options()
    if given.replays then
      require("hiscore.game.replays").add_column(options)
    end
    list[#list + 1] = assert(rules.new(name, options, given))
  end
  return list
end

-- `block` gets a scene, whose stores all lead to the same data until `scene.wipe()`.
return function(title, block, only)
  for _, kind in ipairs(only and { only } or { "SQLite", "Redis" }) do
    busted.describe(title .. " on " .. kind, function()
      local scratch, redis =
        require "spec.support.scratch"(), require "spec.support.redis_fixture"()
      local scene, serial = { now = 1798538400, log = {}, is_redis = kind == "Redis" }, 0

      function scene.wipe()
        serial = serial + 1
        scene.path = ("%s/game%d.db"):format(scratch.path, serial)
        local _ = scene.redis and scene.redis.command("FLUSHALL")
      end

      busted.before_each(function()
        scene.redis, scene.log = scene.is_redis and redis.start() or nil, {}
        scene.wipe()
      end)

      function scene.store(options)
        if scene.redis then
          return assert(redis.connect(scene.redis))
        end
        local store =
          assert(sqlite.open(scene.path, tables.merged({ sync = false }, options or {})))
        redis.defer(function()
          store:close()
        end)
        return store
      end

      -- A store that calls `before` ahead of each Redis command, or each call of SQLite's
      -- catalogue. If that returns true, the call fails, as all do for a process that was killed.
      function scene.watched_store(before)
        if scene.redis then
          local call = redis.host_client(scene.redis)
          return assert(redis.connect(nil, {
            call = function(...)
              if before() then
                return nil, "cut off", false
              end
              return call(...)
            end,
          }))
        end
        local store = scene.store()
        local real = store.catalogue
        store.catalogue = setmetatable({}, {
          __index = function(_, name)
            local method = real[name]
            return type(method) == "function"
                and function(_, ...)
                  local is_io = name ~= "rollback" and name ~= "close" and name ~= "is_stale"
                  if is_io and before() then
                    real:rollback()
                    return nil, "cut off", "io"
                  end
                  return method(real, ...)
                end
              or method
          end,
        })
        return store
      end

      function scene.load_frozen(database, commands)
        for _, command in ipairs(scene.redis and dofile(commands) or {}) do
          scene.redis.command((table.unpack or unpack)(command))
        end
        files.write(scene.path, files.read(database))
      end

      function scene.start(boards, store)
        return (
          Game.start(store or scene.store(), served(boards), function(line)
            table.insert(scene.log, line)
          end)
        )
      end

      function scene.register(game, name)
        return (game.players:register(name, scene.now))
      end

      function scene.submit(game, id, board, score, more)
        local given = tables.merged({ values = { score = score } }, more or {})
        return scores.submit(
          game:board(board),
          game.players:follow(game.players:get(id)),
          given,
          scene.now
        )
      end

      -- The rows as text, such as "Ann 20, Bob 10".
      function scene.rows(game, board, period)
        local list = game:board(board):read(period, scene.now, function(view)
          return view:range()
        end)
        local names = game.players:names_of(list)
        for i, row in ipairs(list) do
          list[i] = ("%s %s"):format(names[row.player], row.score or row.time)
        end
        return table.concat(list, ", ")
      end

      -- `expected` is such as "invalid conflict".
      function scene.refuses(expected, work, ...)
        local has_run, raised = pcall(work, ...)
        busted.assert.is_false(has_run)
        busted.assert.is_table(raised, tostring(raised))
        busted.assert.equal(expected, raised.code .. (raised.cause and " " .. raised.cause or ""))
      end

      block(scene)
    end)
  end
end
