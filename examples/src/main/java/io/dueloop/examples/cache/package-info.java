/**
 * A cache that speaks the Redis protocol. Start at {@code CacheServer}.
 *
 * <p>It speaks RESP2, and also takes inline commands, which have no quoting, and pipelined
 * requests. It has PING, ECHO, GET, SET with EX or PX, DEL, EXPIRE, TTL, INCR, DBSIZE, RPUSH, LPOP
 * and BLPOP. Any other command gets an error. Only the heap limits the stored data.
 *
 * <p>A request that is malformed, or has over 10,000 words, 1 MiB of words or 64 KiB in a line,
 * gets an error, and its connection is closed. If a client does not read its replies, its requests
 * wait. A client that completes no request for 5 minutes, outside BLPOP, is closed. One that has
 * left during a BLPOP takes no item.
 *
 * <p>On Ctrl-C or SIGTERM the server stops accepting. It closes each client that sends no request
 * for 200 ms, and all the rest after 2 s.
 */
package io.dueloop.examples.cache;
