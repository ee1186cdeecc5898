<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.dueloop</groupId>
    <artifactId>dueloop-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>simulations</artifactId>
  <description>Other people's programs, unchanged, in a simulation with the agent</description>

  <dependencies>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>dueloop-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.dueloop</groupId>
      <artifactId>examples</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
