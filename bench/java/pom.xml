<?xml version="1.0" encoding="UTF-8"?>
<!-- The benchmark of bench/java.py, which gives the properties `jar` and `work`. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>idmint</groupId>
  <artifactId>bench</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.proc>full</maven.compiler.proc>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>idmint</groupId><artifactId>idmint</artifactId><version>0</version>
      <scope>system</scope><systemPath>${jar}</systemPath>
    </dependency>
    <dependency><groupId>org.openjdk.jmh</groupId><artifactId>jmh-generator-annprocess</artifactId><version>1.37</version></dependency>
    <dependency><groupId>io.hypersistence</groupId><artifactId>hypersistence-tsid</artifactId><version>2.1.4</version></dependency>
    <dependency><groupId>com.github.f4b6a3</groupId><artifactId>ulid-creator</artifactId><version>5.2.4</version></dependency>
    <dependency><groupId>com.github.f4b6a3</groupId><artifactId>uuid-creator</artifactId><version>6.1.1</version></dependency>
    <dependency><groupId>org.sqids</groupId><artifactId>sqids</artifactId><version>0.1.0</version></dependency>
  </dependencies>

  <build>
    <directory>${work}</directory>
    <sourceDirectory>.</sourceDirectory>
    <defaultGoal>compile dependency:copy-dependencies</defaultGoal>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.11.0</version></plugin>
    </plugins>
  </build>
</project>
