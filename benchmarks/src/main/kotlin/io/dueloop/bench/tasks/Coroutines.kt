@file:JvmName("Coroutines")

// The workloads of tasks on Kotlin's coroutines. Each runs on the one thread of a runBlocking,
// which has an event loop and timers of its own.

package io.dueloop.bench.tasks

import java.time.Duration
import java.util.concurrent.CountDownLatch
import kotlin.concurrent.thread
import kotlin.time.toKotlinDuration
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.selects.select
import kotlinx.coroutines.withTimeout

private fun queue() = Channel<Any>(Channel.UNLIMITED)

/** Passes a ball back and forth, and returns how often it came back. */
fun rally(rallies: Int): Int = rally(rallies) { it.receive() }

/** The same, with a limit on each wait. */
fun rallyWithin(rallies: Int, limit: Duration): Int {
  val timeout = limit.toKotlinDuration()
  return rally(rallies) { withTimeout(timeout) { it.receive() } }
}

private inline fun rally(rallies: Int, crossinline take: suspend (Channel<Any>) -> Any): Int =
    runBlocking {
      val there = queue()
      val back = queue()
      val ball = Any()
      launch { repeat(rallies) { back.send(take(there)) } }
      (0..<rallies).count {
        there.send(ball)
        take(back) === ball
      }
    }

/** Serves the ball through two queues in turn, and returns how often it came back. */
fun rallyWithSelect(rallies: Int): Int = runBlocking {
  val left = queue()
  val right = queue()
  val back = queue()
  val ball = Any()
  launch {
    repeat(rallies) {
      back.send(
          select {
            left.onReceive { it }
            right.onReceive { it }
          }
      )
    }
  }
  (0..<rallies).count { rally ->
    (if (rally % 2 == 0) left else right).send(ball)
    back.receive() === ball
  }
}

/** Has each task wait in vain that many times, and returns how many waits timed out. */
fun waitInVain(tasks: Int, waits: Int, limit: Duration): Int = runBlocking {
  val timeout = limit.toKotlinDuration()
  val counts =
      List(tasks) {
        async {
          val empty = queue()
          (0..<waits).count {
            try {
              withTimeout(timeout) { empty.receive() }
              false
            } catch (_: TimeoutCancellationException) {
              true
            }
          }
        }
      }
  counts.awaitAll().sum()
}

/** Starts tasks that count [asleep] down, sleep, and count [done] down. */
fun startSleepers(tasks: Int, nap: Duration, asleep: CountDownLatch, done: CountDownLatch) {
  val time = nap.toKotlinDuration()
  thread {
    runBlocking {
      repeat(tasks) {
        launch {
          asleep.countDown()
          delay(time)
          done.countDown()
        }
      }
    }
  }
}
