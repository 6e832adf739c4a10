-- One board ranks the players, also within their guild, and another ranks the guilds. A result
-- carries the guild that it was earned for, so a retry credits the same one even if the player has
-- left.
--
-- Any number of workers may run this at once, also on Redis. If a function raises, or its worker
-- dies, call it again with the same arguments.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder, "sqlite")
assert(not not_built, not_built)

local store = assert(require("hiscore.sqlite").open("guilds.db"))
local guilds = assert(store:board("guilds", { keep = "sum" }))
local members = assert(store:board("members", {
  keep = "sum",
  columns = { "name", "score", { "guild", type = "string" } },
  groups = { "guild" },
}))

-- `assert` would take `false, "duplicate"` for a failure, and retry a removed player for ever.
local function must(rank, message)
  assert(rank ~= nil, message)
end

local function join(name, guild)
  assert(members:submit { name = name, guild = guild })
end

local function earn(retry_key, name, guild, score)
  must(members:submit_once(retry_key, name, score))
  must(guilds:submit_once(retry_key, guild, score))
end

join("Ann", "Owls")
join("Bob", "Owls")
join("Cy", "Foxes")
earn("raid 1/1", "Ann", "Owls", 30)
earn("raid 1/2", "Bob", "Owls", 40)
earn("raid 2/1", "Cy", "Foxes", 50)
print(guilds:rank("Owls"), guilds:score("Owls")) --> 1 70
print(members:rank("Ann"), members:group("guild", "Owls"):rank("Ann")) --> 3 2
