-- Writes one part of a pool. Part 0 replaces the pool; the last part brings the cursor.
--
-- KEYS[1]  the pool
-- ARGV     epoch; part number; life in milliseconds; then fields and values
-- Returns  1, or false if this is not the part that this epoch's pool is waiting for.
local key, epoch, part = KEYS[1], ARGV[1], tonumber(ARGV[2])

if part == 0 then
  local server = identity()
  redis.call('UNLINK', key)
  redis.call('HSET', key, '\tepoch', epoch, '\tserver', server)
  redis.call('PEXPIRE', key, ARGV[3])
else
  local head = redis.call('HMGET', key, '\tepoch', '\tpart')
  if head[1] ~= epoch or tonumber(head[2]) ~= part - 1 then return false end
end
redis.call('HSET', key, '\tpart', part, unpack(ARGV, 4))
return 1
