<?xml version="1.0" encoding="UTF-8"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row><c t="str"><v>Seed Code</v></c><c t="str"><v>School Name</v></c><c t="str"><v>Post Code</v></c></row>
<row><c><v>9900021</v></c><c t="str"><v>Taybank Primary School</v></c><c t="str"><v>DD1 9ZA</v></c></row>
</sheetData></worksheet>
