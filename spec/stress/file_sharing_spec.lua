-- Files that several users share, and file systems that lack some calls.
local concurrency = require("spec.support.concurrency")
local faults = require("spec.c.faults")
local files = require("spec.support.files")
local shell = require("spec.support.shell")

local HEADER = "name\tscore\n"
local FIRST, SECOND = "61001 61001 61000", "61002 61002 61000" -- user, own group, shared group

describe("a file #system", function()
  local scratch = require("spec.support.scratch")()
  local path

  before_each(function()
    path = scratch.path .. "/scores.tsv"
    files.write(path, HEADER)
  end)

  local function in_scratch(command)
    return shell.check("cd " .. shell.quote(scratch.path) .. " && " .. command)
  end

  local function opener(timeout)
    return ("hiscore.open(%q, { sync = false, timeout = %s })"):format(path, timeout or 20)
  end

  -- Returns "ok", or the code and the message.
  local function submit(settings, timeout)
    local code = "local rank, message, code = assert(%s):submit('ann', 1) "
      .. "io.write(rank and 'ok' or code .. ' ' .. message)"
    return faults.run_with(code:format(opener(timeout)), settings).stdout
  end

  local function race(settings_of)
    concurrency.race(opener(), 4, 150, function(code, writer)
      return faults.start(code, settings_of(writer))
    end)
    assert.same({ "scores.tsv" }, files.list(scratch.path))
  end

  for _, fault in ipairs({ "ENOSYS", "ENOLCK", "ENOTSUP" }) do
    it("keeps its writers apart where flock gives " .. fault, function()
      race(function()
        return { FAULT_ALWAYS = "flock", FAULT = fault }
      end)
    end)
  end

  describe("without flock", function()
    local NO_FLOCK = { FAULT_ALWAYS = "flock", FAULT = "ENOSYS" }

    it("is busy while a writer lives, and free once it is killed", function()
      local code = "local board = assert(%s) io.stdout:setvbuf('no') "
        .. "local names = {} for n = 1, 2000 do names[n] = { name = 'p' .. n, score = n } end "
        .. "assert(board:submit_all(names)) print('ready') while true do board:submit('x', 1) end"
      local pipe, pid = faults.start(code:format(opener()), NO_FLOCK)
      local first, outcome = pipe:read("*l"), nil
      for _ = 1, 50 do
        shell.check("kill -STOP " .. pid)
        outcome = submit(NO_FLOCK, 0.05)
        if outcome ~= "ok" then
          break
        end
        shell.check("kill -CONT " .. pid .. "; sleep 0.01")
      end
      shell.check("kill -9 " .. pid)
      pipe:close()
      assert.equal("ready", first)
      assert.matches("^busy ", outcome)
      assert.equal("ok", submit(NO_FLOCK, 0))
      assert.same({ "scores.tsv" }, files.list(scratch.path))
    end)

    it("waits for a writer on another machine, but for a minute at most", function()
      in_scratch("mkdir -p scores.tsv.lock.d/0-7fffffff-1")
      assert.matches("^busy ", submit(NO_FLOCK, 0.05))
      in_scratch("touch -d '2 minutes ago' scores.tsv.lock.d/*")
      assert.equal("ok", submit(NO_FLOCK, 0))
      assert.same({ "scores.tsv" }, files.list(scratch.path))
    end)
  end)

  it("is written where fchmod gives ENOSYS, and nobody gains access", function()
    in_scratch("chmod 600 scores.tsv")
    race(function()
      return { FAULT_ALWAYS = "fchmod", FAULT = "ENOSYS", umask = "077" }
    end)
    assert.equal("600", in_scratch("stat -c %a scores.tsv"))
  end)

  local with_acls = select(2, shell.capture("command -v setfacl")) == 0 and it or pending
  local is_root = shell.check("id -u") == "0"
  local as_users = is_root and it or pending -- only root can play other users

  local function access_of(name)
    return (in_scratch("getfacl -cnE " .. name):gsub("%s+", " "))
  end

  with_acls("keeps its access list, and gives it to its backup", function()
    files.write(path, "bob\t\t2\n")
    in_scratch("chmod 640 scores.tsv && setfacl -m u:61001:rw,u:61002:- scores.tsv")
    local before = access_of("scores.tsv")
    assert.equal("ok", submit({}))
    assert.equal(before, access_of("scores.tsv"))
    assert.equal(before, access_of("scores.tsv.bak"))
    faults.run(("assert(hiscore.new():save(%q))"):format(path))
    assert.equal(HEADER, files.read(path))
    assert.equal(before, access_of("scores.tsv"))
  end)

  with_acls("does not take on an access list from its folder", function()
    in_scratch("chmod 660 scores.tsv && setfacl -d -m u:61001:rw .")
    assert.equal("ok", submit({}))
    assert.equal("user::rw- group::rw- other::--- ", access_of("scores.tsv"))
  end)

  describe("that users share", function()
    local function user(ids, call, fault)
      return { FAULT_USER = ids, umask = "077", FAULT_ALWAYS = call or "none", FAULT = fault }
    end

    before_each(function()
      if is_root then
        in_scratch("chgrp 61000 . scores.tsv && chmod 2775 . && chmod 664 scores.tsv")
      end
    end)

    for title, call in pairs({ ["with flock"] = "none", ["without flock"] = "flock" }) do
      as_users("takes the writes of both at once, " .. title, function()
        race(function(writer)
          return user(writer % 2 == 0 and FIRST or SECOND, call, "ENOSYS")
        end)
        assert.equal("664 61000", in_scratch("stat -c '%a %g' scores.tsv"))
      end)
    end

    as_users("is free after the other user's crash", function()
      local settings = { FAULT_USER = FIRST, umask = "077", FAULT = "KILL" }
      local code = ("assert(%s):submit('bob', 2)"):format(opener())
      for at, call in ipairs(faults.run_with(code, settings).calls) do
        settings.FAULT_AT = call.name == "write" and at or settings.FAULT_AT
      end
      assert.equal(137, faults.run_with(code, settings).status)
      assert.equal(3, #files.list(scratch.path))
      assert.equal("ok", submit(user(SECOND), 0))
      assert.same({ "scores.tsv" }, files.list(scratch.path))
    end)

    as_users("says what to do about a lock that cannot be opened", function()
      in_scratch("umask 077 && touch scores.tsv.lock")
      assert.matches("^busy .*another user's lock: delete it", submit(user(SECOND), 0.05))
    end)

    as_users("says that its folder must be writable", function()
      in_scratch("chmod 755 .")
      assert.matches("^io .*the folder must be writable", submit(user(FIRST)))
      in_scratch("touch scores.tsv.lock && chmod 644 scores.tsv.lock")
      assert.matches("^io .*the folder must be writable", submit(user(FIRST)))
      path = scratch.path .. "/new/scores.tsv"
      assert.matches("^io .*the folder must be writable", submit(user(FIRST)))
    end)

    as_users("gives nothing to the writer's group if its own cannot be kept", function()
      in_scratch("chmod 00777 . && chown 61001:61003 scores.tsv && chmod 660 scores.tsv")
      assert.equal("ok", submit(user(FIRST)))
      assert.equal("600 61001", in_scratch("stat -c '%a %g' scores.tsv"))
    end)

    local with_both = is_root and with_acls or pending
    with_both("stays open to its owner when a user on its access list writes", function()
      in_scratch("chmod 00777 . && chown 61001:61001 scores.tsv && chmod 640 scores.tsv")
      in_scratch("setfacl -m u:61002:rw scores.tsv")
      for _, ids in ipairs({ SECOND, FIRST, SECOND }) do
        assert.equal("ok", submit(user(ids)))
      end
      local expected = "user::rw- user:61001:rw- user:61002:rw- group::--- mask::rw- other::--- "
      assert.equal(expected, access_of("scores.tsv"))
    end)
  end)
end)
