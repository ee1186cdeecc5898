package io.dueloop.agent.internal.hook;

import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;

/** A boot's own JMX. */
public final class ManagementHooks {
  private ManagementHooks() {}

  public static MBeanServer platformServer() {
    return Guest.require().own("MBean server", MBeanServerFactory::newMBeanServer);
  }
}
