<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!-- 256 nodes of one core, each with a full-duplex link to a switch that never blocks. The speed
       is nominal: scaling.py gives the real core the same one, so computing takes real time. -->
  <cluster id="cluster" prefix="node" suffix="" radical="0-255" speed="1Gf"
           bw="100Gbps" lat="0.5us" sharing_policy="SPLITDUPLEX"/>
</platform>
