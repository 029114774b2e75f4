<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="bund" path="/BMWI/FDB/Content/DE/Foerdergeber" type="gsb:ContactData">
  <property name="gsb:title" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Bundesministerium für Beispiele&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
</document>
