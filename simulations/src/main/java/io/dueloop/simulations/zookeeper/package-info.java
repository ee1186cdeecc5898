/** Three unchanged ZooKeeper servers of any release, under faults, and a check of their clients. */
@NullMarked
package io.dueloop.simulations.zookeeper;

import org.jspecify.annotations.NullMarked;
