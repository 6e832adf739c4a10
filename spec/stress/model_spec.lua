local hiscore = require("hiscore")
local model_check = require("spec.support.model_check")
local Random = require("spec.support.random")

local verify = hiscore._internal.specs.verify

describe("the seeded generator", function()
  it("gives MINSTD's known 10,000th number", function()
    local random = Random.new(1)
    for _ = 1, 9999 do
      random:next()
    end
    assert.equal(399268537, random:next())
  end)
end)

describe("the model check", function()
  local function run_with(make_board)
    return model_check.run({
      make_board = make_board,
      shape = "one key",
      keep = "best",
      ties = "dense",
      capacity = 12,
      seed = 7,
      steps = 3000,
      has_tokens = true,
    })
  end

  it("reaches every call and outcome", function()
    local seen = run_with(hiscore.new)
    local events = "submit added,submit updated,submit unchanged,submit missed,submit invalid,"
      .. "submit_all,submit_all invalid,update,update invalid,update_at,update_at invalid,remove,"
      .. "remove_at,clear,qualifies,count,rank,score,get,at,top,range,page,around,among,between,"
      .. "percentile,each,sorted,remove_range,merge,seal,is_sealed,submit sealed,submit_all sealed,"
      .. "preview added,preview updated,preview unchanged,preview missed,preview sealed,"
      .. "modify added,modify updated,modify unchanged,modify missed,modify removed,modify invalid,"
      .. "modify sealed,submit_once duplicate,merge sealed"
    for event in events:gmatch("[^,]+") do
      assert.is_number(seen[event], event)
    end
  end)

  for option, value in pairs({ keep = "last", ties = "competition", capacity = 13 }) do
    it("notices a board with the wrong " .. option, function()
      assert.error_matches(function()
        run_with(function(options)
          local wrong = hiscore.new(options):options()
          wrong[option] = value
          return hiscore.new(wrong)
        end)
      end, "expected .*, got ")
    end)
  end
end)

describe("a board agrees with the model", function()
  local seed = 0
  for _, shape in ipairs(model_check.shapes) do
    for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
      for _, ties in ipairs({ "ordinal", "competition", "dense" }) do
        for _, capacity in ipairs({ false, 1, 8, 70 }) do
          if model_check.allows(shape, keep, capacity) then
            seed = seed + 1
            local settings = {
              make_board = hiscore.new,
              verify = verify,
              shape = shape,
              keep = keep,
              ties = ties,
              capacity = capacity or nil,
              players = capacity == 70 and keep ~= "all" and 150 or 25,
              seed = seed,
              steps = 300,
              has_tokens = true,
            }
            it(("%s, keep %s, %s, capacity %s"):format(shape, keep, ties, capacity or 0), function()
              model_check.run(settings)
            end)
          end
        end
      end
    end
  end
end)

describe("a deep board agrees with the model as it grows to three levels and back", function()
  local runs = {
    { shape = "one key", keep = "best", ties = "dense", capacity = 10000 },
    { shape = "mixed keys", keep = "all", ties = "dense", spread = 4 },
    { shape = "integer ids", keep = "sum", ties = "competition" },
    { shape = "one key", keep = "last", ties = "ordinal", spread = 20 },
    { shape = "groups, decimals and times", keep = "best", ties = "dense" },
  }
  for seed, settings in ipairs(runs) do
    it(("%s, keep %s, %s"):format(settings.shape, settings.keep, settings.ties), function()
      settings.make_board, settings.verify = hiscore.new, verify
      settings.seed, settings.rows = seed, 10000
      assert.same(
        { after_failed_growth = 1, grown = 3, after_failed_churn = 3, drained = 1 },
        model_check.run_deep(settings)
      )
    end)
  end
end)

describe("verify", function()
  it("names the fault in a board whose memory was damaged", function()
    assert.equal(3, require("spec.c.launch").run("spec/c/damage_board.lua"))
  end)
end)
