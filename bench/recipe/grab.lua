-- KEYS: the packet's list of shares, its hash of holders, the queue of wins to pay.
-- ARGV: user id, packet id.
-- Returns {outcome, share}, where a share is "<shares left after it>:<amount>".
if redis.call('HEXISTS', KEYS[2], ARGV[1]) == 1 then
  return {'already_won', redis.call('HGET', KEYS[2], ARGV[1])}
end
local share = redis.call('RPOP', KEYS[1])
if not share then
  return {'sold_out', ''}
end
redis.call('HSET', KEYS[2], ARGV[1], share)
redis.call('LPUSH', KEYS[3], ARGV[2] .. ':' .. share .. ':' .. ARGV[1])
return {'won', share}
