-- Holds boards to the model where busted does not run, and prints "ok".
local hiscore = require("hiscore")
local model_check = require("spec.support.model_check")

local seed = 0
local function settings(shape, keep, capacity)
  seed = seed + 1
  return {
    make_board = hiscore.new,
    verify = hiscore._internal.specs.verify,
    shape = shape,
    keep = keep,
    ties = ({ "ordinal", "competition", "dense" })[seed % 3 + 1],
    capacity = capacity or nil,
    players = 60,
    seed = seed,
    steps = 150,
    rows = 4500,
  }
end

for _, shape in ipairs(model_check.shapes) do
  for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
    for _, capacity in ipairs({ false, 8 }) do
      if model_check.allows(shape, keep, capacity) then
        model_check.run(settings(shape, keep, capacity))
      end
    end
  end
end
local heights = model_check.run_deep(settings("one key", "all"))
assert(heights.grown == 3 and heights.drained == 1, "the deep board never split an inner node")
io.write("ok\n")
