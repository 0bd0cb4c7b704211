-- The board on which nodes leave the marks of their commits.
--
-- KEYS     the board: a hash of lanes and their counts
-- ARGV     how many arguments are marks to raise; those, as lanes and counts; then the marks that are covered
-- Returns  {the whole board}
local LIFE_MS = 90 * 24 * 3600 * 1000
local key, raised = KEYS[1], tonumber(ARGV[1])

for at = 2, #ARGV, 2 do
  local lane, count = ARGV[at], tonumber(ARGV[at + 1])
  local stored = tonumber(redis.call('HGET', key, lane))
  if at <= raised and count > (stored or 0) then
    redis.call('HSET', key, lane, ARGV[at + 1])
    redis.call('PEXPIRE', key, LIFE_MS)
  elseif at > raised and stored and count >= stored then
    redis.call('HDEL', key, lane)
  end
end
return {redis.call('HGETALL', key)}
