package consumer;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Its tellers lose a deposit now and then, unless it is told to be "careful". */
public final class Bank {
  private int balance;

  private Bank() {}

  public static void main(String[] args) {
    Bank bank = new Bank();
    Runnable deposit = args[0].equals("careful") ? bank::depositAtOnce : bank::deposit;
    try (ExecutorService tellers = Executors.newFixedThreadPool(3)) {
      for (int i = 0; i < 30; i++) {
        tellers.execute(deposit);
      }
    }
    if (bank.read() != 30) {
      throw new AssertionError("A deposit is lost.");
    }
  }

  private synchronized void depositAtOnce() {
    deposit();
  }

  private void deposit() {
    write(read() + 1);
  }

  private synchronized int read() {
    return balance;
  }

  private synchronized void write(int amount) {
    balance = amount;
  }
}
