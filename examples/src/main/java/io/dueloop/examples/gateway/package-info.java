/** A webhook gateway: it accepts events over HTTP, stores them, and delivers them. */
package io.dueloop.examples.gateway;
