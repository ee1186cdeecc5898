<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.dueloop</groupId>
  <artifactId>dueloop-parent</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>
  <name>Dueloop parent</name>
  <description>Python asyncio's event loop for the JVM</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>dueloop</module>
    <module>dueloop-junit</module>
    <module>dueloop-micrometer</module>
    <module>dueloop-netty</module>
    <module>dueloop-sim</module>
    <module>dueloop-http</module>
    <module>conformance</module>
    <module>examples</module>
    <module>recipes</module>
    <module>stress</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <jetty.version>12.1.15</jetty.version>
    <junit.version>5.14.4</junit.version>
    <micrometer.version>1.18.0</micrometer.version>
    <microraft.version>0.9</microraft.version>
    <netty.version>4.2.21.Final</netty.version>
    <!-- Flags for the JVM that runs the tests. -->
    <test.flags/>
    <!-- The agent's classes are on the class path of its tests, so this jar is only a manifest. -->
    <agent.flags>"-javaagent:${project.basedir}/../dueloop-agent/target/launcher/dueloop-agent-${project.version}-launcher.jar" -XX:+UnlockExperimentalVMOptions -XX:hashCode=2</agent.flags>
    <!-- The long tests are left out, unless -Dslow is given. -->
    <excludedGroups>slow</excludedGroups>
    <!-- Javadoc takes long, so "mvn verify" stops short of it. -->
    <javadoc.phase>install</javadoc.phase>
    <test.forks>2</test.forks>
    <!-- Seconds. A long search passes 0, for no limit. -->
    <surefire.timeout>600</surefire.timeout>
    <!-- Short tests end before the optimising compiler pays, and Lincheck undoes its work. -->
    <test.jit>-XX:TieredStopAtLevel=1</test.jit>
    <!-- The cheapest collector for short tests. With -Dslow they run on the JVM's default. -->
    <test.gc>-XX:+UseSerialGC -Xms256m</test.gc>
    <!-- A loop drops futures, compares by identity and yields on purpose, and its tests count in one
         unit and name loopback by its address, so these checks would only be suppressed everywhere. -->
    <errorprone>-Xplugin:ErrorProne -Xep:FutureReturnValueIgnored:OFF -Xep:ReferenceEquality:OFF -Xep:ThreadPriorityCheck:OFF -Xep:CanonicalDuration:OFF -Xep:AddressSelection:OFF</errorprone>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <dependencyManagement>
    <dependencies>
      <!-- The tests' helpers, io.dueloop.testing. -->
      <dependency>
        <groupId>io.dueloop</groupId>
        <artifactId>dueloop</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>${netty.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
          <!-- The default execution comes first in its phase, and so would miss the Javadoc. -->
          <executions>
            <execution>
              <id>default-install</id>
              <phase>none</phase>
            </execution>
            <execution>
              <id>after-javadoc</id>
              <goals>
                <goal>install</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <!-- A published module names these three. -->
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.4.0</version>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <doclint>all,-missing</doclint>
            <failOnWarnings>true</failOnWarnings>
            <quiet>true</quiet>
            <detectOfflineLinks>false</detectOfflineLinks>
          </configuration>
          <executions>
            <execution>
              <phase>${javadoc.phase}</phase>
              <goals>
                <goal>jar</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <!-- The installed POM has no parent, and no dependency of the tests. -->
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>flatten-maven-plugin</artifactId>
          <version>1.8.0</version>
          <configuration>
            <flattenMode>ossrh</flattenMode>
            <outputDirectory>${project.build.directory}</outputDirectory>
          </configuration>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>flatten</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <useModulePath>false</useModulePath>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <forkCount>${test.forks}</forkCount>
            <argLine>-Xmx1g ${test.jit} ${test.gc} ${test.flags}</argLine>
            <properties>
              <configurationParameters>
                junit.jupiter.execution.timeout.default = 120 s
                jqwik.database =
                jqwik.reporting.onlyfailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- Where the JDK has virtual threads, the tests cover carried tasks. -->
    <profile>
      <id>carried</id>
      <activation>
        <jdk>[21,)</jdk>
      </activation>
      <properties>
        <test.flags>--add-opens java.base/java.lang=ALL-UNNAMED</test.flags>
      </properties>
    </profile>
    <!-- The agent knows the insides of one JDK. -->
    <profile>
      <id>agent</id>
      <activation>
        <jdk>[25,26)</jdk>
      </activation>
      <modules>
        <module>dueloop-agent</module>
        <module>simulations</module>
      </modules>
    </profile>
    <!-- Kotlin is slow to compile, so only -Dslow and bin/bench build the benchmarks. -->
    <profile>
      <id>benchmarks</id>
      <activation>
        <jdk>[21,)</jdk>
        <property>
          <name>slow</name>
        </property>
      </activation>
      <modules>
        <module>benchmarks</module>
      </modules>
    </profile>
    <!-- With -Dslow, every test runs, on every kind of task thread, and the Javadoc is checked. -->
    <profile>
      <id>slow</id>
      <activation>
        <property>
          <name>slow</name>
        </property>
      </activation>
      <properties>
        <excludedGroups/>
        <test.gc/>
        <javadoc.phase>verify</javadoc.phase>
      </properties>
    </profile>
    <!-- For .ci/api: compares each published jar with its namesake in the folder ${released}. -->
    <profile>
      <id>api</id>
      <activation>
        <property>
          <name>released</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <version>0.27.0</version>
            <configuration>
              <oldVersion>
                <file>
                  <path>${released}/${project.artifactId}.jar</path>
                </file>
              </oldVersion>
              <!-- For the internal classes that the old jars extend, and that have since moved. -->
              <dependencies>
                <dependency>
                  <groupId>io.dueloop</groupId>
                  <artifactId>released</artifactId>
                  <version>0</version>
                  <systemPath>${released}/dueloop.jar</systemPath>
                </dependency>
              </dependencies>
              <parameter>
                <onlyModified>true</onlyModified>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
                <ignoreMissingOldVersion>false</ignoreMissingOldVersion>
                <excludes>
                  <exclude>io.dueloop.internal</exclude>
                  <exclude>io.dueloop.agent.internal</exclude>
                  <exclude>io.dueloop.sim.internal</exclude>
                  <!-- Marked public as the member of an interface, but no program could name that one. -->
                  <exclude>io.dueloop.RunMode$Until</exclude>
                  <!-- Their interfaces are sealed, which the tool overlooks, so nobody has to implement them. -->
                  <exclude>io.dueloop.net.Connection#sendFile(java.nio.channels.FileChannel,long,long)</exclude>
                  <exclude>io.dueloop.sim.Report#faults()</exclude>
                  <exclude>io.dueloop.sim.SimHost#boots()</exclude>
                  <exclude>io.dueloop.sim.SimHost#buggify(java.lang.String)</exclude>
                  <exclude>io.dueloop.sim.SimHost#exit()</exclude>
                  <exclude>io.dueloop.sim.SimHost#mountDirsync()</exclude>
                </excludes>
              </parameter>
            </configuration>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>cmp</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- With -Dquick there are no linters, and the output is kept apart from the checked build's. -->
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <build>
        <directory>${project.basedir}/target/quick</directory>
      </build>
    </profile>
    <profile>
      <id>lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <!-- JSpecify is not needed at run time, so the module does not export it. -->
                <arg>-Xlint:all,-processing,-exports,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <!-- The last that runs on JDK 17. -->
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.12.10</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.dueloop -XepOpt:NullAway:JSpecifyMode=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.0.0</version>
            <configuration>
              <java>
                <includes>
                  <include>src/*/java/**/*.java</include>
                  <include>.ci/*.java</include>
                  <include>.ci/*consumer/src/**/*.java</include>
                </includes>
                <googleJavaFormat>
                  <version>1.28.0</version>
                </googleJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
