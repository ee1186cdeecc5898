/** A cache that speaks the Redis protocol. Start at {@code CacheServer}. */
package io.dueloop.examples.cache;
