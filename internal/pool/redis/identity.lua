-- Names the history that this server holds. A restart or a promotion changes run_id; a fail-back
-- changes only master_replid. Both scripts start with this function.
local function identity()
  local info = redis.call('INFO', 'server', 'replication')
  local _, run = string.find(info, '\nrun_id:', 1, true)
  local _, repl = string.find(info, '\nmaster_replid:', run, true)
  return string.sub(info, run + 1, run + 40) .. string.sub(info, repl + 1, repl + 40)
end
