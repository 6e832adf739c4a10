-- Spends tokens at a steady rate, on a board that soon forgets them and on one that does not.
local BURSTS, TOKENS = 5, 512

-- `open(name, options)` gives a board, and `measure()` the room that all tokens take. Raises unless
-- the first board stops growing while the second goes on.
return function(open, measure)
  local boards, grown = {}, { 0, 0 }
  for index, remember in ipairs({ 1, 3600 }) do
    boards[index] = assert(open("remember" .. remember, { keep = "sum", remember = remember }))
    assert(boards[index]:submit_once("first", "ann", 0))
  end
  local second
  for burst = 1, BURSTS do
    while os.time() == second do
      os.execute("sleep 0.05")
    end
    for index, board in ipairs(boards) do
      local before = measure()
      for number = 1, TOKENS do
        assert(board:submit_once(("%d-%030d"):format(burst, number), "ann", 1))
      end
      grown[index] = grown[index] + measure() - before
    end
    second = os.time()
  end

  -- Times are whole seconds, so two bursts are remembered.
  local bursts_held = BURSTS * grown[1] / grown[2]
  assert(grown[2] >= BURSTS * TOKENS, "the measure does not see the tokens")
  assert(bursts_held < 3, ("%.1f bursts of tokens are held"):format(bursts_held))
  assert(select(2, boards[2]:submit_once("first", "ann", 1)) == "duplicate", "forgotten too soon")
  for _, board in ipairs(boards) do
    assert(board:score("ann") == BURSTS * TOKENS, "a score was lost")
    board:close()
  end
  return bursts_held
end
