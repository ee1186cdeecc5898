<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dueloop</groupId>
    <artifactId>dueloop-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>dueloop-http</artifactId>
  <name>Dueloop HTTP</name>
  <description>HTTP/1.1 and WebSocket for tasks</description>

  <dependencies>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!--
      Nothing of it is excluded. Its module requires netty-handler, and an exclusion here would also
      take the jar from any other library in the user's build that brings netty-codec-http.
    -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop-sim</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <version>${jetty.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
