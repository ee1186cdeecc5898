<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dueloop</groupId>
    <artifactId>dueloop-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>stress</artifactId>
  <name>Dueloop stress tests</name>
  <description>Races under a model checker, our servers and Netty in simulation, and the soak test</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <interleavings>100</interleavings>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop-http</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>examples</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop-sim</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <!-- Under Surefire, 3.7 can end its search after three interleavings. -->
      <version>3.6</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.lettuce</groupId>
      <artifactId>lettuce-core</artifactId>
      <version>7.9.0.RELEASE</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Netty's channels go on the simulated network in a host, and on the real one elsewhere. -->
          <argLine>
            -Xmx1g ${test.jit} ${test.gc} ${test.flags}
            -Djava.nio.channels.spi.SelectorProvider=io.dueloop.sim.RoutingProvider
            --add-exports java.base/sun.nio.ch=ALL-UNNAMED
          </argLine>
          <systemPropertyVariables>
            <interleavings>${interleavings}</interleavings>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>long</id>
      <properties>
        <interleavings>5000</interleavings>
      </properties>
    </profile>
  </profiles>
</project>
