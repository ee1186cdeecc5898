<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dueloop</groupId>
    <artifactId>dueloop-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>dueloop-agent</artifactId>
  <name>Dueloop agent</name>
  <description>Brings ordinary Java into a simulation: threads, sockets, files and clocks</description>

  <properties>
    <!-- It uses the insides of JDK 25, yet an older JDK must load it, to be told so. -->
    <maven.compiler.release/>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <maven.compiler.testRelease>25</maven.compiler.testRelease>
    <test.flags>--add-opens java.base/java.lang=ALL-UNNAMED ${agent.flags}</test.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop-sim</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>9.9.1</version>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>-Xlint:-options</arg>
                <!-- It runs while the classes that would link a concatenation are loading. -->
                <arg>-XDstringConcat=inline</arg>
                <arg>--add-exports=java.base/jdk.internal.access=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/jdk.internal.loader=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/sun.net=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/sun.net.www.http=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/sun.nio.ch=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/sun.nio.fs=ALL-UNNAMED</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Premain-Class>io.dueloop.agent.internal.Premain</Premain-Class>
              <Can-Retransform-Classes>true</Can-Retransform-Classes>
            </manifestEntries>
          </archive>
        </configuration>
        <executions>
          <!-- For agent.flags, since tests run before the real jar is made. -->
          <execution>
            <id>launcher</id>
            <phase>process-classes</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>launcher</classifier>
              <attach>false</attach>
              <excludes>
                <exclude>**</exclude>
              </excludes>
              <outputDirectory>${project.basedir}/target/launcher</outputDirectory>
            </configuration>
          </execution>
          <!-- Otherwise a second build would shade the shaded jar. -->
          <execution>
            <id>default-jar</id>
            <configuration>
              <forceCreation>true</forceCreation>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- ASM goes inside under another name, so that it cannot clash with a program's own. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <configuration>
          <artifactSet>
            <includes>
              <include>org.ow2.asm:*</include>
            </includes>
          </artifactSet>
          <relocations>
            <relocation>
              <pattern>org.objectweb.asm</pattern>
              <shadedPattern>io.dueloop.agent.internal.asm</shadedPattern>
            </relocation>
          </relocations>
          <filters>
            <filter>
              <artifact>org.ow2.asm:*</artifact>
              <includes>
                <include>org/**</include>
              </includes>
            </filter>
          </filters>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
