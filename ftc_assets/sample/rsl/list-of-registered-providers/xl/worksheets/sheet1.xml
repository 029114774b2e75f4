<?xml version="1.0" encoding="UTF-8"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row><c t="str"><v>Non-profit</v></c><c t="str"><v>Profit</v></c><c t="str"><v>Local authority</v></c></row>
</sheetData></worksheet>
