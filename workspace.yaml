load_from:
  - python_module:
      module_name: ftc_assets.definitions
      location_name: ftc_assets
